package controlplane

import (
	"maps"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// buildProviderConfig returns the ProviderConfig of the initializers, if there is a bootstrap.
func buildProviderConfig(spec Spec, decision *Decision) []plan.Desired {
	if !spec.Bootstrap.On() {
		return nil
	}
	return []plan.Desired{managed.Config(managed.Link{Spec: spec.workload}, providerAccess(spec, decision))}
}

func providerAccess(spec Spec, decision *Decision) managed.Access {
	return managed.Access{URL: decision.exposure.ProviderURL, Credentials: spec.operatorToken()}
}

// buildInitializers returns those whose turn has come, each with what it is to remember. The decision has their objects
// already, since it had to compare them with those in the cluster.
func buildInitializers(decision *Decision) []plan.Desired {
	var all []plan.Desired
	for _, each := range decision.initializers {
		desired := each.desired
		object, isDue := desired.Object.(runtime.Object)
		if !isDue {
			continue
		}
		// Compare stamps a hash on each object that it is given, so it gets a copy.
		desired.Object = object.DeepCopyObject().(k8s.Object)
		desired.Annotations = k8s.Merge(
			annotation.Database.With(decision.databaseID),
			annotation.Initialized.With(each.initialized),
		)
		// This is how a rollout asks the provider to tell when no build runs.
		if desired.Key == keyOperator {
			maps.Copy(desired.Annotations, decision.successor.AwaitIdle)
		}
		all = append(all, desired)
	}
	return all
}

// keepInCoder returns the common spec of all initializers. It lacks Delete, so that Coder's data stays when the control
// plane goes.
func keepInCoder(spec Spec) xpv2.ManagedResourceSpec {
	return managed.Spec(spec.workload,
		xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate)
}

func buildOperatorAccess(spec Spec, owner *provider.SecretOwner) plan.Desired {
	parameters := provider.OperatorAccessParameters{SecretName: string(spec.operatorToken().Name), SecretOwner: owner}
	if ref := spec.Bootstrap.OperatorSecretRef; ref != nil {
		parameters.CredentialsSecretRef = &provider.Reference{Name: string(ref.Name)}
	} else if source := spec.database.ClonedFrom(); source != "" {
		// A clone has the accounts of its source, and so the operator's credentials of that work.
		parameters.CredentialsSecretRef = &provider.Reference{Name: names.OperatorSecret(source)}
	}
	return plan.Desired{Key: keyOperator, Object: &provider.OperatorAccess{
		TypeMeta:   providerkind.OperatorAccesses.TypeMeta,
		ObjectMeta: spec.workload.Meta(spec.workload.Name, nil, nil),
		Spec:       provider.OperatorAccessSpec{ManagedResourceSpec: keepInCoder(spec), ForProvider: parameters},
	}}
}

func buildLicense(spec Spec) plan.Desired {
	parameters := provider.LicenseParameters{SecretRef: managed.SecretKey(*spec.LicenseSecretRef, provider.KeyLicense)}
	return plan.Desired{Key: keyLicense, Object: &provider.License{
		TypeMeta:   providerkind.Licenses.TypeMeta,
		ObjectMeta: spec.workload.Meta(spec.workload.Name, nil, nil),
		Spec:       provider.LicenseSpec{ManagedResourceSpec: keepInCoder(spec), ForProvider: parameters},
	}}
}

func buildTemplate(spec Spec, parameters provider.TemplateParameters) plan.Desired {
	id := templateID(parameters)
	parameters.AdoptExisting = parameters.AdoptExisting || spec.in.Composite.Adopt
	return plan.Desired{Key: keyTemplate + id, Object: &provider.Template{
		TypeMeta:   providerkind.Templates.TypeMeta,
		ObjectMeta: spec.workload.Meta(names.Object(spec.workload.Name+"."+id), nil, nil),
		Spec:       provider.TemplateSpec{ManagedResourceSpec: keepInCoder(spec), ForProvider: parameters},
	}}
}

func buildAdmin(spec Spec, admin v1alpha1.AdminUser, owner *provider.SecretOwner) plan.Desired {
	id := strings.ToLower(admin.Username)
	parameters := provider.UserParameters{
		Username:  admin.Username,
		Email:     admin.Email,
		LoginType: loginType(admin),
		Roles:     &[]string{"owner"},
	}
	// The list names who is to be an owner, and the account is never deleted.
	parameters.AdoptExisting = true
	if parameters.LoginType == v1alpha1.LoginPassword {
		parameters.GeneratedPasswordSecretName = names.Object(spec.in.Composite.Name + "-admin-" + id)
		parameters.SecretOwner = owner
	}
	// A username has no dot, so no two control planes and usernames give one name.
	name := names.Object(spec.workload.Name + "." + id)
	return plan.Desired{Key: adminKey(admin), Object: &provider.User{
		TypeMeta:   providerkind.Users.TypeMeta,
		ObjectMeta: spec.workload.Meta(name, nil, nil),
		Spec:       provider.UserSpec{ManagedResourceSpec: keepInCoder(spec), ForProvider: parameters},
	}}
}

// buildFormerAdmin returns a User as it is, but with no role. It lacks Create, so an account that is gone stays gone.
func buildFormerAdmin(spec Spec, key string, current *provider.User) plan.Desired {
	parameters := current.Spec.ForProvider
	parameters.Roles = &[]string{}
	updateOnly := managed.Spec(spec.workload, xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
	return plan.Desired{Key: key, Object: &provider.User{
		TypeMeta:   providerkind.Users.TypeMeta,
		ObjectMeta: spec.workload.Meta(current.Name, nil, nil),
		Spec:       provider.UserSpec{ManagedResourceSpec: updateOnly, ForProvider: parameters},
	}}
}
