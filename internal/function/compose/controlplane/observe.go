package controlplane

import (
	"maps"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// Facts are what is known of a control plane. Nothing changes them once observe has returned.
type Facts struct {
	workload  *workload.Facts
	database  *database.Facts
	exposure  *exposure.Facts
	successor *successor.Facts
	rbac      rbac.Facts
	policy    policy.Policy

	// last is the status that the last pass reported, and lastUpgrading its condition Upgrading.
	last          status
	lastUpgrading plan.Condition

	// passwordsRequested is true if the user's annotation asks for password sign-in, whatever the spec says.
	passwordsRequested bool
	// passwordsOff is true if Coder runs without password sign-in already, on a database that isn't bootstrapped.
	passwordsOff bool

	// earlierAccount is true while another ServiceAccount than that of the current pod template has rights.
	earlierAccount bool
	// earlierPods is true if, during that time, a pod of an earlier template has yet to end.
	earlierPods bool

	// configTaken is true if the name of our ProviderConfig is someone else's.
	configTaken bool
	// initializers are those that were made for this database, by key. The status of another's would mislead.
	initializers map[string]initializerFacts
	operator     operatorFacts
	firstUser    firstUserFacts
	access       access
}

// observe gathers the facts. It also returns the spec that the later stages follow, in which the database has its
// names, and lacks an edit that has yet to pass its trial.
func observe(state *observed.State, spec Spec, last status) (Spec, *Facts) {
	// The number of digits changes the names of variables, but not the Secrets that they read.
	secrets := slices.Concat(spec.writtenExposure().Secrets(), env.UsesOfVars(signOnVariables(spec, 1)))
	server := workload.Observe(state, spec.workload, secrets...)

	// Which Secret has the database's URL depends on the user's variables, so it can only be read after those.
	located, urlSecret := database.Locate(state, spec.database, server, last.Database)
	server = withSources(server, workload.ObserveSources(state, urlSecret...))
	databaseSpec, data := database.Observe(state, located, server, last.Database)
	spec.database = databaseSpec

	rights := rbac.Observe(state, spec.rbac(data.Copy()))
	earlierAccount := server.HasEarlierAccount() || len(rights.Subjects) > 1
	initializers, operator := observeInitializers(state, data.ServedID())
	changesData := data.Upgrading() || (server.EverUnpaused() && !data.InUse())

	return spec, &Facts{
		workload:           server,
		database:           data,
		exposure:           exposure.Observe(state, spec.exposure(data.Copy()), server, last.AddressStatus),
		successor:          successor.Observe(state, spec.successor(), server, changesData),
		rbac:               rights,
		policy:             policy.Observe(state),
		last:               last,
		lastUpgrading:      state.Conditions.Get(v1alpha1.TypeUpgrading),
		passwordsRequested: state.Annotations[v1alpha1.AnnotationAllowPasswordAuth] == "true",
		passwordsOff:       observePasswordsOff(state, server, data),
		earlierAccount:     earlierAccount,
		earlierPods:        earlierAccount && workload.ObserveEarlierPods(state, spec.workload, server),
		configTaken:        spec.Bootstrap.On() && managed.ConfigTaken(state, spec.workload),
		initializers:       initializers,
		operator:           operator,
		firstUser:          observeFirstUser(state, data.ServedID()),
		access:             observeAccess(state),
	}
}

// withSources returns a copy of a workload's facts that has more Secrets for its pods to read.
func withSources(server *workload.Facts, more env.Facts) *workload.Facts {
	extended := *server
	extended.Sources = env.Facts{}
	maps.Copy(extended.Sources, server.Sources)
	maps.Copy(extended.Sources, more)
	return &extended
}

// observePasswordsOff reads the current pod template only where the answer matters, since that may fetch Secrets.
func observePasswordsOff(state *observed.State, server *workload.Facts, data *database.Facts) bool {
	if !server.Env.IsTrue(env.DisablePasswordAuth) || !data.InUse() || data.Record.Bootstrapped {
		return false
	}
	return workload.ObserveCurrentEnv(state, server).IsTrue(env.DisablePasswordAuth)
}

// observeAccess looks only at composed objects, so it asks Crossplane for nothing, and works for a refused spec.
func observeAccess(state *observed.State) access {
	var admins []composedAdmin
	for _, key := range state.Keys.With(keyAdmin) {
		if user, _ := observed.ByKey(state, providerkind.Users, key); user != nil {
			admins = append(admins, composedAdmin{key: key, user: user, database: annotation.Database.Read(user)})
		}
	}
	return access{entrances: exposure.ObserveEntrances(state), admins: admins}
}
