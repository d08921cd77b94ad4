package rbac

import (
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
)

const msgOtherRole = "RoleBinding %q is for %s %q, which can't be changed: delete it, or choose another name."

// A Decision says which of the Role and the RoleBinding may be applied, and who keeps rights that the spec has ended.
type Decision struct {
	WithholdRole, WithholdBinding bool
	// Obstacle says why the RoleBinding in the cluster can't become ours, and what to do about it.
	Obstacle string
	// Keep leaves the Role and the RoleBinding in place even if the spec grants nothing any more.
	Keep bool
	// Subjects stay in the RoleBinding beside the spec's ServiceAccount.
	Subjects []rbacv1.Subject
}

// Decide returns the decision for a grant that follows its spec at once.
func Decide(spec *Spec, facts Facts) Decision {
	return DecideForRollout(spec, facts, false)
}

// DecideForRollout is Decide for a workload whose old pods may outlast an edit. While earlierAccountInUse is true, they
// run as another ServiceAccount than the spec's, and keep their rights.
func DecideForRollout(spec *Spec, facts Facts, earlierAccountInUse bool) Decision {
	// Someone else's ServiceAccount gets no rights, and nothing is bound to someone else's Role.
	nameTaken := facts.ServiceAccountTaken || facts.RoleTaken
	// Crossplane applies in no order, and the API server refuses to bind a Role that isn't there yet.
	awaitsRole := facts.RoleMissing && facts.BoundRole == nil

	var obstacle string
	if bound := facts.BoundRole; bound != nil && *bound != spec.roleRef() && !nameTaken {
		// The API server would refuse the adoption, and Crossplane could then no longer observe the composite.
		obstacle = fmt.Sprintf(msgOtherRole, spec.Meta.Name, bound.Kind, bound.Name)
	}
	var keptSubjects []rbacv1.Subject
	if earlierAccountInUse {
		keptSubjects = facts.Subjects
	}
	return Decision{
		WithholdRole:    facts.ServiceAccountTaken,
		WithholdBinding: nameTaken || awaitsRole,
		Obstacle:        obstacle,
		Keep:            earlierAccountInUse,
		Subjects:        keptSubjects,
	}
}
