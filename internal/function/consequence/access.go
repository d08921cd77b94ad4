package consequence

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/k8s"
)

// access says who can get in after the edit, and what Coder may then do in the cluster.
func access(e edit.Edit) []edit.Consequence {
	return slices.Concat(administrators(e), lostRights(e), movedRights(e))
}

// administrators says what becomes of each person whose User comes, goes or loses its role.
func administrators(e edit.Edit) []edit.Consequence {
	before := owners(e.Before)
	after := owners(e.After)
	// Only the operator can demote someone, so without one an account stays as it is.
	canDemote := hasKind(e.After.Objects, provider.KindOperatorAccess)

	var all []edit.Consequence
	for _, username := range before {
		if slices.Contains(after, username) {
			continue
		}
		if canDemote {
			all = append(all, edit.Revokes.Saying(msgDemotes, username))
		} else {
			all = append(all, edit.Keeps.Saying(msgStaysOwner, username))
		}
	}
	for _, username := range after {
		if !slices.Contains(before, username) {
			all = append(all, edit.Grants.Saying(msgMakesOwner, username))
		}
	}
	return all
}

// owners returns the usernames of the administrators, in lower case since Coder ignores their case.
func owners(state edit.State) []string {
	var usernames []string
	for _, obj := range ofKind(state.Objects, provider.KindUser) {
		user := decode[provider.User](obj).Spec.ForProvider
		if user.Roles != nil && slices.Contains(*user.Roles, "owner") {
			usernames = append(usernames, strings.ToLower(user.Username))
		}
	}
	return usernames
}

// lostRights names those that the edit takes from the ServiceAccount with which templates create workspaces.
func lostRights(e edit.Edit) []edit.Consequence {
	// If the pods that had the rights go too, nothing misses them.
	if e.After.Manifest == nil && hasKind(e.Before.Objects, k8s.Deployments.Kind) {
		return nil
	}

	var kept []rbacv1.PolicyRule
	for _, obj := range ofKind(e.After.Objects, "Role") {
		kept = append(kept, decode[rbacv1.Role](obj).Rules...)
	}
	var all []edit.Consequence
	for _, obj := range ofKind(e.Before.Objects, "Role") {
		role := decode[rbacv1.Role](obj)
		if _, lost := validation.Covers(kept, role.Rules); len(lost) > 0 {
			all = append(all, edit.Revokes.Saying(msgTakesRights, "rights over "+resourcesOf(lost), role.Namespace))
		}
	}
	return all
}

// movedRights tells of a binding that passes from one ServiceAccount to another in someone else's care, as that of a
// CoderWorkspaceAccess does. A workload's own binding follows its pods, so those lose nothing.
func movedRights(e edit.Edit) []edit.Consequence {
	if hasKind(e.After.Objects, k8s.Deployments.Kind) {
		return nil
	}
	var all []edit.Consequence
	for _, binding := range changes[rbacv1.RoleBinding](e, "RoleBinding") {
		for _, subject := range binding.before.Subjects {
			if slices.Contains(binding.after.Subjects, subject) {
				continue
			}
			rights := fmt.Sprintf("all rights of ServiceAccount %s/%s", subject.Namespace, subject.Name)
			all = append(all, edit.Revokes.Saying(msgTakesRights, rights, binding.after.Namespace))
		}
	}
	return all
}

// resourcesOf lists the resources that some rules cover, each once.
func resourcesOf(rules []rbacv1.PolicyRule) string {
	var resources []string
	for _, rule := range rules {
		resources = append(resources, rule.Resources...)
	}
	slices.Sort(resources)
	return strings.Join(slices.Compact(resources), ", ")
}
