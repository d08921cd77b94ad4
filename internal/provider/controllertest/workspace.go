package controllertest

import "github.com/coderplane/coderplane/apis/provider/v1alpha1"

// Workspace returns a running one of that user and template.
func Workspace(name, user, template string) *v1alpha1.Workspace {
	return &v1alpha1.Workspace{ObjectMeta: Meta(name), Spec: v1alpha1.WorkspaceSpec{
		ManagedResourceSpec: Spec(),
		ForProvider:         v1alpha1.WorkspaceParameters{Name: name, User: user, Template: template, Running: new(true)},
	}}
}
