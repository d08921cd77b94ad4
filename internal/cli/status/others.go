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
	// othersTimeout bounds the reading of all kinds, which the control plane's own report must not wait long for.
	othersTimeout = 10 * time.Second
)

// otherKinds are the managed kinds, in the order in which they are shown.
var otherKinds = []string{
	provider.KindOperatorAccess, provider.KindLicense, provider.KindOrganization, provider.KindGroup, provider.KindUser,
	provider.KindToken, provider.KindOrganizationSync, provider.KindGroupSync, provider.KindRoleSync,
	provider.KindProxyRegistration, provider.KindProvisionerKey, provider.KindTemplate, provider.KindTemplateACL,
	provider.KindWorkspace, provider.KindFirstUser,
}

// An other is what all managed resources have in common.
type other struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   xpv2.ManagedResourceSpec `json:"spec"`
	Status xpv2.ConditionedStatus   `json:"status"`
}

func (o *other) GetCondition(t xpv2.ConditionType) xpv2.Condition { return o.Status.GetCondition(t) }

// others returns, kind by kind, the managed resources that use a control plane's ProviderConfig and that no composite
// of ours made. They are no part of its health, so a failure to read them is only shown.
func (r *reader) others(ctx context.Context, xr *composite) (groups []Part) {
	ctx, cancel := context.WithTimeout(ctx, othersTimeout)
	defer cancel()
	config := xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: names.Object(xr.Name)}
	for _, kind := range otherKinds {
		all, err := cli.List(ctx, r.kube, provider.GroupVersion.WithKind(kind), client.InNamespace(xr.Namespace))
		if err != nil && !kerrors.IsForbidden(err) {
			groups = append(groups, Part{Name: kind}.unwell(stateUnknown, err.Error()))
			if ctx.Err() != nil {
				break
			}
		}
		if parts := using(config, all); len(parts) > 0 {
			groups = append(groups, summarise(kind, parts))
		}
	}
	return groups
}

func using(config xpv2.ProviderConfigReference, all []*manifest.Object) (parts []Part) {
	for _, o := range all {
		if owner := metav1.GetControllerOf(o); owner != nil && owner.APIVersion == platform.APIVersion {
			continue
		}
		mr, err := decode[other](o)
		if ref := mr.Spec.ProviderConfigReference; err != nil || ref == nil || *ref != config {
			continue
		}
		p := resource(o.GetKind(), mr)
		if slices.Equal(mr.Spec.ManagementPolicies, xpv2.ManagementPolicies{xpv2.ManagementActionObserve}) {
			p.Summary = "only observed"
		}
		parts = append(parts, p)
	}
	slices.SortFunc(parts, func(a, b Part) int { return strings.Compare(a.Name, b.Name) })
	return parts
}

// summarise returns the group of a kind. Of many resources it counts all, and keeps the first that are unwell.
func summarise(kind string, parts []Part) Part {
	g, _ := group(kind, parts, nil, nil)
	if len(parts) <= maxRows {
		return g
	}
	unwell := slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return p.Well })
	g.Parts = unwell[:min(len(unwell), maxRows)]
	g.Summary = fmt.Sprintf("%d/%d ready", len(parts)-len(unwell), len(parts))
	if len(unwell) > maxRows {
		g.Summary += fmt.Sprintf(", %d of the rest shown", maxRows)
	}
	return g
}
