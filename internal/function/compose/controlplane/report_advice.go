package controlplane

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/prose"
)

// advice names what is allowed, but likely a mistake.
func advice(spec Spec, facts *Facts, decision *Decision, hasAccess bool) []string {
	var warnings []string
	user := facts.workload.Env
	bootstraps := spec.Bootstrap.On()

	if passwordsOnByRequest(facts) {
		warnings = append(warnings, msgPasswordsOn)
	}
	if len(decision.needPasswords) > 0 {
		warnings = append(warnings, fmt.Sprintf(msgPasswordsNeeded, prose.List(decision.needPasswords)))
	}
	if adminSignsInWith(spec, v1alpha1.LoginGitHub) && !hasGitHubSignIn(user) {
		warnings = append(warnings, msgNoGitHub)
	}
	if adminSignsInWith(spec, v1alpha1.LoginOIDC) && !hasOIDC(spec, facts) {
		warnings = append(warnings, msgNoOIDC)
	}
	// Without bootstrap the licence can't be seen, so it may lack the feature.
	lacksHighAvailability := hasAccess && !facts.operator.entitled(featureHighAvailability)
	if spec.replicated() && (lacksHighAvailability || !bootstraps) {
		warnings = append(warnings, msgReplicas)
	}
	if bootstraps && len(spec.Bootstrap.AdminUsers) == 0 && !spec.hasAdminGroups() {
		warnings = append(warnings, msgNoAdmin)
	}
	cannotAsk := decision.asksForOwner && facts.firstUser.failure != ""
	if cannotAsk && publishingStepOf(spec, facts) == publishingUnchecked {
		warnings = append(warnings, fmt.Sprintf(msgOwnerUnchecked, facts.firstUser.failure))
	}
	if spec.hasAdminGroups() && passesRolesThrough(user) {
		warnings = append(warnings, msgRoleMapping)
	}
	if bootstraps && user.IsTrue(env.RedirectToAccessURL) {
		warnings = append(warnings, msgRedirect)
	}
	lacksBackup := facts.database.ID.Composed() && spec.database.Backup == nil
	if lacksBackup && spec.in.Settings.WarnWithoutBackup {
		warnings = append(warnings, msgNoBackup)
	}
	return warnings
}

func adminSignsInWith(spec Spec, login string) bool {
	usesIt := func(admin v1alpha1.AdminUser) bool { return admin.LoginType == login }
	return spec.Bootstrap.On() && slices.ContainsFunc(spec.Bootstrap.AdminUsers, usesIt)
}

// hasGitHubSignIn reports whether the user has given Coder a GitHub app of their own, or has turned on its default one.
func hasGitHubSignIn(user env.User) bool {
	_, hasClient := user.Given(envGitHubClient)
	return hasClient || user.IsTrue(envGitHubDefault)
}

// passesRolesThrough reports whether the user's own mapping lets a group make its members what its name says.
func passesRolesThrough(user env.User) bool {
	variable, isSet := user.Lookup(envRoleMapping)
	if !isSet || variable.Missing != "" {
		return false
	}
	// Coder reads it as YAML, and says so itself if it is none.
	var mapping map[string][]string
	_ = yaml.Unmarshal([]byte(variable.Text), &mapping)

	for _, role := range siteRoles {
		if _, mapped := mapping[role]; !mapped {
			return true
		}
	}
	return false
}
