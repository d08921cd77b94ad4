package rbac

import (
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/table"
)

func specOf(t *testing.T, text string) *Spec {
	t.Helper()
	s := table.Parse[v1alpha1.CoderProvisionerSpec](t, text)
	return For(workload.Server.Spec(table.XR, &s.Workload), s.RBAC)
}

func TestGrant(t *testing.T) {
	const theirs = "serviceAccount: {disableCreate: true}"
	for reason, tc := range map[string]struct {
		spec  string
		facts Facts
		want  string
	}{
		"workspaces may run by default":        {"", Facts{}, "Role RoleBinding"},
		"unless that is turned off":            {"rbac: {workspacePerms: false}", Facts{}, "none"},
		"the user's account gets none unasked": {theirs, Facts{}, "none"},
		"but does if asked":                    {"{rbac: {workspacePerms: true}, " + theirs + "}", Facts{}, "Role RoleBinding"},
		"someone else's account gets none":     {"", Facts{ServiceAccountTaken: true}, "keep:role keep:role-binding"},
		"someone else's Role is not bound":     {"", Facts{RoleTaken: true}, "Role"},
		"the binding waits for its Role":       {"", Facts{RoleMissing: true}, "Role"},
		"but stays if that is deleted":         {"", Facts{RoleMissing: true, BoundRole: new(specOf(t, "").roleRef())}, "Role RoleBinding"},
	} {
		s := specOf(t, tc.spec)
		table.Check(t, reason, tc.want, table.Kinds(Build(s, Decide(s, tc.facts))))
	}
}

func TestBindingToAnotherRole(t *testing.T) {
	s := specOf(t, "")
	obstructed := func(ref rbacv1.RoleRef) bool { return Build(s, Decide(s, Facts{BoundRole: &ref}))[1].Obstacle != "" }
	table.Check(t, "Its role can't change.", true, obstructed(rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"}))
	table.Check(t, "Ours need not.", false, obstructed(binding(s, nil).RoleRef))
}

func TestRole(t *testing.T) {
	for field, want := range map[string][]string{
		"{}":                                  {"pods", "persistentvolumeclaims", "deployments"},
		"{enableDeployments: false}":          {"pods", "persistentvolumeclaims"},
		"{extraRules: [{resources: [jobs]}]}": {"pods", "persistentvolumeclaims", "deployments", "jobs"},
	} {
		var got []string
		for _, rule := range role(specOf(t, "rbac: "+field)).Rules {
			got = append(got, rule.Resources...)
		}
		table.Check(t, field, want, got)
	}
}
