package reconciler

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
)

// OnlyObserves reports whether the resource may change nothing in Coder. It then writes no Secret either, and must
// not Record what it finds, since having looked gives no right to an object.
func (s *Scope) OnlyObserves() bool { return OnlyObserves(s.Resource) }

// OnlyObserves reports whether a resource's management policies allow no change in Coder.
func OnlyObserves(mg Managed) bool {
	return !Allows(mg, xpv2.ManagementActionCreate) && !Allows(mg, xpv2.ManagementActionUpdate) &&
		!Allows(mg, xpv2.ManagementActionDelete)
}

// Allows reports whether a resource's management policies allow an action.
func Allows(mg Managed, action xpv2.ManagementAction) bool {
	policies := mg.GetManagementPolicies()
	return slices.Contains(policies, xpv2.ManagementActionAll) || slices.Contains(policies, action)
}
