// Package licensed holds what the kinds for organizations, groups, access lists and syncs share. All of them need a
// licence, and manage lists that people also edit in Coder.
//
// licensed.go checks the licence, and has helpers for specs, statuses and messages. claim.go keeps two resources from
// managing one object. users.go turns a spec's list of users into Coder's accounts.
package licensed

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Require returns a Problem unless Coder is entitled to a feature. A kind must ask first, since without a licence Coder
// accepts some settings and then ignores them.
func Require(ctx context.Context, s *reconciler.Scope, feature codersdk.FeatureName) error {
	features, _, err := s.Coder.Features(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(features, string(feature)) {
		return reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, feature)
	}
	return nil
}

// Differs reports whether the spec sets a value, and Coder has another.
func Differs[T comparable](want *T, got T) bool { return want != nil && *want != got }

// ForStatus sorts a list by name, and cuts it to the length that a status may have.
func ForStatus[T any](all []T, name func(T) string) []T {
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	return all[:min(len(all), v1alpha1.MaxListed)]
}

// ForMessage joins the first few of some names, in sorted order.
func ForMessage(names []string) string {
	const few = 5
	names = slices.Sorted(slices.Values(names))
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
