package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	// maxRows is how many resources of a kind get a row.
	maxRows = 10
	// othersTimeout bounds the reading of all kinds together, so that it can't hold up the rest of the report.
	othersTimeout = 10 * time.Second
)

// otherKinds are the managed kinds, in the order in which they are shown.
var otherKinds = []string{
	provider.KindOperatorAccess, provider.KindLicense, provider.KindOrganization, provider.KindGroup, provider.KindUser,
	provider.KindToken, provider.KindOrganizationSync, provider.KindGroupSync, provider.KindRoleSync,
	provider.KindProxyRegistration, provider.KindProvisionerKey, provider.KindTemplate, provider.KindTemplateACL,
	provider.KindTemplateTestRun, provider.KindWorkspace, provider.KindFirstUser,
}

// An anyManaged has the fields that managed resources of all kinds have.
type anyManaged struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   xpv2.ManagedResourceSpec `json:"spec"`
	Status xpv2.ConditionedStatus   `json:"status"`
}

func (m *anyManaged) GetCondition(t xpv2.ConditionType) xpv2.Condition {
	return m.Status.GetCondition(t)
}

// otherResources returns a group for each kind of managed resource that people have applied with a control plane's
// ProviderConfig. They are no part of its health, so a failure to read them is shown, and doesn't end the report.
func (r *reader) otherResources(ctx context.Context, xr *composite) []Part {
	ctx, cancel := context.WithTimeout(ctx, othersTimeout)
	defer cancel()
	config := xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: names.Object(xr.Name)}

	var groups []Part
	for _, kind := range otherKinds {
		objects, err := cli.List(ctx, r.kube, provider.GroupVersion.WithKind(kind), client.InNamespace(xr.Namespace))
		if err != nil && !kerrors.IsForbidden(err) {
			groups = append(groups, Part{Name: kind}.unwell(stateUnknown, err.Error()))
			// Once time has run out, every further kind would fail in the same way.
			if ctx.Err() != nil {
				break
			}
		}
		if parts := appliedWith(config, objects); len(parts) > 0 {
			groups = append(groups, abridgedGroup(kind, parts))
		}
	}
	return groups
}

// appliedWith returns the managed resources that use a ProviderConfig, but for those that a composite of ours has made.
func appliedWith(config xpv2.ProviderConfigReference, objects []*manifest.Object) []Part {
	var parts []Part
	for _, object := range objects {
		if owner := metav1.GetControllerOf(object); owner != nil && owner.APIVersion == platform.APIVersion {
			continue
		}
		resource, err := decode[anyManaged](object)
		if err != nil || !ptr.Equal(resource.Spec.ProviderConfigReference, &config) {
			continue
		}
		part := managedPart(object.GetKind(), resource)
		if slices.Equal(resource.Spec.ManagementPolicies, xpv2.ManagementPolicies{xpv2.ManagementActionObserve}) {
			part.Summary = "only observed"
		}
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b Part) int { return strings.Compare(a.Name, b.Name) })
	return parts
}

// abridgedGroup is newGroup for what may be hundreds of parts. Of so many it counts all, and keeps only the first that
// are unwell.
func abridgedGroup(name string, parts []Part) Part {
	group := newGroup(name, parts)
	if len(parts) <= maxRows {
		return group
	}
	unwell := slices.DeleteFunc(slices.Clone(parts), func(part Part) bool { return part.Well })
	group.Parts = unwell[:min(len(unwell), maxRows)]
	group.Summary = fmt.Sprintf("%d/%d ready", len(parts)-len(unwell), len(parts))
	if len(unwell) > maxRows {
		group.Summary += fmt.Sprintf(", %d of the rest shown", maxRows)
	}
	return group
}
