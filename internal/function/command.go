package function

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/function/compose"
	"github.com/coderplane/coderplane/internal/function/consequence"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A Selector is something that the function requires: an object by its name, or those with a label.
type Selector = observed.Selector

// NewAnswered returns a function that has each requirement answered as it arises. Its first response is therefore the
// one that Crossplane gets only after several calls.
func NewAnswered(answer func(Selector) *fnv1.Resources) *Function {
	return &Function{log: logging.NewNopLogger(), answer: answer}
}

// Validate returns why the function would refuse a new namespaced composite, or else what it would warn of. It takes
// the cluster to be empty, so there is no policy, and the Composition to have no defaults.
func Validate(xr *unstructured.Unstructured) (warnings []string, err error) {
	composite := plan.Composite{Kind: xr.GetKind(), Name: xr.GetName(), Namespace: xr.GetNamespace()}
	emptyCluster := func(Selector) ([]observed.Resource, bool) { return nil, true }
	spec, _ := xr.Object["spec"].(map[string]any)

	planned, err := compose.Compose(compose.Request{
		Observed: observed.New(composite, nil, emptyCluster),
		Spec:     spec,
		Status:   func(any) error { return nil },
	})
	if err != nil {
		return nil, err
	}
	return planned.Warnings(), nil
}

// Consequences says what an edit does that has been played through to rest.
func Consequences(e edit.Edit) edit.Consequences { return consequence.Of(e) }

// ImageOf returns the image of Coder that a composite's objects run, or "" if they have no pods.
func ImageOf(composed []*unstructured.Unstructured) string { return consequence.ImageOf(composed) }

// IsScratch reports whether the composed resource with a key is there only to verify a backup or to try an edit of the
// database. The function deletes it again by itself.
func IsScratch(key string) bool { return strings.HasPrefix(key, database.KeyScratch) }

// TriesDatabaseEdit reports whether a scratch resource is there for an edit of the database, rather than for a backup.
func TriesDatabaseEdit(key string) bool { return strings.HasPrefix(key, database.KeyEdit) }
