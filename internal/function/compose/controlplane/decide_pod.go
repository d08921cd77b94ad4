package controlplane

import (
	"slices"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
)

// podAdditions returns what the control plane and its parts put in the pod template. passwordsNeeded is true while
// bootstrap keeps password sign-in on.
func podAdditions(
	spec Spec, facts *Facts, data *database.Decision, exposed *exposure.Decision, passwordsNeeded bool,
) workload.Additions {
	isCopy := facts.database.Copy()
	var copyVariables []env.Var
	if isCopy {
		// A copy's provisioners would stop the workspaces of its original.
		copyVariables = []env.Var{env.Force(env.Text(env.ProvisionerDaemons, "0"))}
	}

	pod := exposed.Pod
	pod.Image = facts.database.Image
	pod.DatabaseSecret = data.Secret
	pod.NoAPIAccess = isCopy
	pod.Annotations = k8s.Merge(
		annotation.Database.With(facts.database.ID),
		annotation.PasswordsNeeded.With(passwordsNeeded),
	)
	// The order is part of the pod template, so another would restart every Coder.
	pod.Env = slices.Concat(
		data.Env,
		copyVariables,
		exposed.Pod.Env,
		signOnVariables(spec, externalAuthDigits(spec, facts)),
		accessVariables(spec, facts, passwordsNeeded),
	)
	// These decide who gets in, so a release of coderplane that corrects one doesn't wait for the next edit.
	whoGetsIn := []string{envAllowSignups, envRoleMapping, env.DisablePasswordAuth}
	pod.RestartFor = slices.Concat(exposed.Pod.RestartFor, whoGetsIn)
	return pod
}

// accessVariables keep strangers from getting in, and the operator from being locked out.
func accessVariables(spec Spec, facts *Facts, passwordsNeeded bool) []env.Var {
	var variables []env.Var
	if oidcSettingsOf(spec, facts).letsAnyoneSignUp() {
		variables = append(variables, env.Force(env.Text(envAllowSignups, "false")))
	}
	if passwordsNeeded || passwordsOnByRequest(facts) {
		variables = append(variables, env.Force(env.Text(env.DisablePasswordAuth, "false")))
	}
	// Coder ends an owner's token after a week by default, which a suspension can outlast.
	if tokenIsOnlyWayIn(spec, facts) {
		variables = append(variables, env.Default(envOwnerTokenLifetime, memberTokenLifetime))
	}
	return variables
}

// passwordsOnByRequest reports whether the user's annotation overrules a spec that turns password sign-in off.
func passwordsOnByRequest(facts *Facts) bool {
	return facts.passwordsRequested && facts.workload.Env.IsTrue(env.DisablePasswordAuth)
}

// tokenIsOnlyWayIn reports whether the operator has no password with which to replace a token that has run out.
func tokenIsOnlyWayIn(spec Spec, facts *Facts) bool {
	if !spec.Bootstrap.On() {
		return false
	}
	return facts.workload.Env.IsTrue(env.DisablePasswordAuth) || spec.Bootstrap.OperatorSecretRef != nil
}

// externalAuthDigits returns how many digits number the services of external authentication. Past ten it takes two,
// since Coder 2.30 sorts them as text, and exits when it meets 10 before 2.
func externalAuthDigits(spec Spec, facts *Facts) int {
	_, userGivesEleventh := facts.workload.Env.Given(externalAuthPrefix(10, 2) + "CLIENT_ID")
	if userGivesEleventh || len(spec.ExternalAuth) > 10 {
		return 2
	}
	return 1
}
