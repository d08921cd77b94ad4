package converge

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// features are the licensed ones that the function asks about. A render takes every licence to be enough.
var features = []string{
	"external_provisioner_daemons", "high_availability", "multiple_external_auth",
	"user_role_management", "workspace_proxy",
}

// informationalConditions don't bear on a managed resource's readiness, but the function warns of them.
var informationalConditions = []string{provider.ConditionSourceAvailable, provider.ConditionRolledOut}

// A managedStatus is the status of any managed resource.
type managedStatus struct {
	Conditions []metav1.Condition `json:"conditions"`
	AtProvider any                `json:"atProvider"`
}

// readyStatus returns the status of a managed resource that is Ready, with a guess at what Coder would say of it. What
// Coder has really said counts for more, for as long as the resource isn't edited.
func (c *cluster) readyStatus(resource *manifest.Object, guess any) *managedStatus {
	status := &managedStatus{Conditions: c.readyConditions(resource), AtProvider: guess}
	if observation := c.previousObservation(resource); observation != nil && !c.edited(resource) {
		status.AtProvider = observation
	}
	return status
}

func (c *cluster) readyConditions(resource *manifest.Object) []metav1.Condition {
	conditions := trueConditions(resource, "Ready", "Synced")
	if c.edited(resource) {
		return conditions
	}

	// A template's source that is down stays down. If it recovered here, a diff would show that as the edit's doing.
	previous := c.previousConditions(resource)
	for _, conditionType := range informationalConditions {
		if condition := meta.FindStatusCondition(previous, conditionType); condition != nil {
			conditions = append(conditions, *condition)
		}
	}
	return conditions
}

// previousObservation returns the status.atProvider of a resource that was Ready before the pass, or nil.
func (c *cluster) previousObservation(resource *manifest.Object) manifest.Fields {
	if !meta.IsStatusConditionTrue(c.previousConditions(resource), "Ready") {
		return nil
	}
	return manifest.Child(c.previousStatus(resource), "atProvider")
}

// writeRetainedSecret adds a Secret that outlives the resource that writes it. So it names that in an annotation, and
// not as its owner.
func (c *cluster) writeRetainedSecret(writer *manifest.Object, name string, keys ...string) {
	secret := newSecret(writer.GetNamespace(), name, placeholders(keys...))
	secret.SetAnnotations(map[string]string{provider.AnnotationWrittenBy: writer.GetKind() + "/" + writer.GetName()})
	c.secrets = append(c.secrets, secret)
}

func (c *cluster) writeConnectionSecret(resource *manifest.Object, key string) {
	c.writeOwnedSecret(resource, engine.ConnectionSecret(resource).Name, placeholders(key))
}

// parameter returns a string in a managed resource's spec.forProvider.
func parameter(resource *manifest.Object, name string) string {
	return manifest.String(resource, "spec", "forProvider", name)
}

// operatorAccess keeps only the features of what Coder has said before. The rest is made anew in each pass, since it
// answers the function's latest request to wait for builds.
func (c *cluster) operatorAccess(access *manifest.Object) (any, error) {
	c.writeRetainedSecret(access, parameter(access, "secretName"),
		provider.KeyToken, provider.KeyUsername, provider.KeyEmail, provider.KeyPassword)

	observation := provider.OperatorAccessObservation{Username: placeholder, TokenExpiresAt: &never, Features: features}
	if previous := c.previousObservation(access); previous != nil {
		observation.Features, _, _ = unstructured.NestedStringSlice(previous, "features")
	}
	if request := access.GetAnnotations()[provider.AnnotationAwaitIdle]; request != "" {
		observation.AwaitIdle = &provider.AwaitIdle{Request: request, Deadline: never, Done: true}
	}
	return &managedStatus{Conditions: c.readyConditions(access), AtProvider: observation}, nil
}

// firstUser keeps Coder's answer. Without one it presumes an owner, so that the end state shows the route.
func (c *cluster) firstUser(firstUser *manifest.Object) (any, error) {
	if previous := c.previousStatus(firstUser); manifest.Child(previous, "atProvider") != nil {
		return &previous, nil
	}
	c.ownerPresumed = true
	return c.readyStatus(firstUser, provider.FirstUserObservation{Exists: new(true)}), nil
}

func (c *cluster) user(user *manifest.Object) (any, error) {
	passwordSecret := parameter(user, "generatedPasswordSecretName")
	if passwordSecret != "" {
		c.writeRetainedSecret(user, passwordSecret, provider.KeyUsername, provider.KeyEmail, provider.KeyPassword)
	}
	return c.readyStatus(user, provider.UserObservation{
		ID:                 string(user.GetUID()),
		LoginType:          cmp.Or(parameter(user, "loginType"), provider.LoginPassword),
		PasswordSecretName: passwordSecret,
	}), nil
}

func (c *cluster) license(license *manifest.Object) (any, error) {
	return c.readyStatus(license, provider.LicenseObservation{
		ID:           string(license.GetUID()),
		ExpiresAt:    &never,
		Entitlements: features,
	}), nil
}

func (c *cluster) proxyRegistration(registration *manifest.Object) (any, error) {
	c.writeConnectionSecret(registration, provider.KeyToken)
	return c.readyStatus(registration, provider.ProxyRegistrationObservation{
		ID:               string(registration.GetUID()),
		Health:           "ok",
		TokenFingerprint: placeholder,
	}), nil
}

func (c *cluster) provisionerKey(key *manifest.Object) (any, error) {
	c.writeConnectionSecret(key, provider.KeyProvisionerKey)
	return c.readyStatus(key, provider.ProvisionerKeyObservation{ID: string(key.GetUID())}), nil
}

func (c *cluster) template(template *manifest.Object) (any, error) {
	id := string(template.GetUID())
	return c.readyStatus(template, provider.TemplateObservation{ID: id, ActiveVersionID: id}), nil
}
