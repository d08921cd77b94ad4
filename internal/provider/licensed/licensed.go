// Package licensed holds what the kinds for organizations, groups, access lists and syncs share.
package licensed

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Require asks for the entitlements, since without a licence Coder accepts some settings and then ignores them.
func Require(ctx context.Context, s *reconciler.Scope, feature codersdk.FeatureName) error {
	features, _, err := s.Coder.Features(ctx)
	if err == nil && !slices.Contains(features, string(feature)) {
		return reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, feature)
	}
	return err
}

// Differs reports whether the spec sets a value, and Coder has another.
func Differs[T comparable](want *T, got T) bool { return want != nil && *want != got }

// Listed sorts a list for a status, and cuts it to size.
func Listed[T any](all []T, name func(T) string) []T {
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	return all[:min(len(all), v1alpha1.MaxListed)]
}

// Some names the first few of a list in a message.
func Some(names []string) string {
	const few = 5
	names = slices.Sorted(slices.Values(names))
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
