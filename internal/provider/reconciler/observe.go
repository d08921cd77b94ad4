package reconciler

import (
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
)

// OnlyObserves reports whether the resource may change nothing in Coder. It then writes no Secret either, and must
// not Record what it finds, since having looked gives no right to an object.
func (s *Scope) OnlyObserves() bool { return OnlyObserves(s.Resource) }

// OnlyObserves is the same for any resource.
func OnlyObserves(mg Managed) bool {
	return !Allows(mg, xpv2.ManagementActionCreate) && !Allows(mg, xpv2.ManagementActionUpdate) &&
		!Allows(mg, xpv2.ManagementActionDelete)
}

// ExternalName returns the ID in the annotation, from the user or from Record, or "".
func (s *Scope) ExternalName() string { return meta.GetExternalName(s.Resource) }

// FindToObserve is Find for a resource that only observes. It returns the object that has the external name or, if there is no
// external name, the wanted one, whoever made it. Otherwise it returns nil.
func FindToObserve[T any](s *Scope, all []T, identify func(T) Identity) *T {
	i := slices.IndexFunc(all, func(o T) bool {
		if s.ExternalName() == "" {
			return identify(o).Wanted
		}
		return identify(o).ID == s.ExternalName()
	})
	if i < 0 {
		return nil
	}
	return &all[i]
}
