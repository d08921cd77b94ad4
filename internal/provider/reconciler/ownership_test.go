package reconciler_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/operatoraccess"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// An object is in Coder without the provider's doing, and a resource that is not yet applied names it.
type object struct {
	resource   reconciler.Managed
	id, secret string
	exists     func() bool
}

func organization(e *ct.Env) uuid.UUID { return ct.Get(e.Admin.OrganizationID(e.Context(), ""))(e) }

func existingProxy(e *ct.Env) object {
	res := ct.Get(e.Admin.CreateWorkspaceProxy(e.Context(), codersdk.CreateWorkspaceProxyRequest{Name: "edge"}))(e)
	return object{ct.ProxyRegistration("edge"), res.Proxy.ID.String(), res.ProxyToken, func() bool {
		return len(ct.Get(e.Admin.WorkspaceProxies(e.Context()))(e).Regions) == 2 // The first is the primary.
	}}
}

func existingKey(e *ct.Env) object {
	org := organization(e)
	list := func() []codersdk.ProvisionerKey { return ct.Get(e.Admin.ListProvisionerKeys(e.Context(), org))(e) }
	res := ct.Get(e.Admin.CreateProvisionerKey(e.Context(), org, codersdk.CreateProvisionerKeyRequest{Name: "pool"}))(e)
	return object{
		ct.ProvisionerKey("pool"),
		org.String() + "/" + list()[0].ID.String(),
		res.Key,
		func() bool { return len(list()) == 1 },
	}
}

func existingLicense(e *ct.Env) object {
	license := codertest.SignLicense(
		jwt.MapClaims{"jti": "0b1e7c52-6a0d-4f3e-9d55-0c9f4f6b2a11", "nbf": 1700000000, "exp": 4102444800},
	)
	e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: license})
	ct.Get(e.Admin.AddLicense(e.Context(), codersdk.AddLicenseRequest{License: license}))(e)
	return object{resource: ct.License(), exists: func() bool {
		return len(ct.Get(e.Admin.Licenses(e.Context()))(e)) == 2 // The first is the Env's.
	}}
}

// existingUser has another address than its resource, so only the stored ID can make it ours.
func existingUser(e *ct.Env) object {
	req := codersdk.CreateUserRequestWithOrgs{
		Username:        "admin",
		Email:           "moved@example.com",
		Password:        "their-own-password",
		OrganizationIDs: []uuid.UUID{uuid.Nil},
	}
	return object{
		resource: ct.User("admin"),
		id:       ct.Get(e.Admin.CreateUserWithOrgs(e.Context(), req))(e).ID.String(),
		exists: func() bool {
			return ct.Get(e.Admin.Users(e.Context(), codersdk.UsersRequest{}))(e).Count == 2 // The first is the owner.
		},
	}
}

// existingTemplate has one version, with the content of its resource and that message, which must stay active.
func existingTemplate(e *ct.Env, message string) object {
	ctx, org := e.Context(), organization(e)
	file := ct.Get(e.Admin.Upload(ctx, codersdk.ContentTypeTar, strings.NewReader(ct.MainTF)))(e)
	version := ct.Get(e.Admin.CreateTemplateVersion(
		ctx,
		org,
		codersdk.CreateTemplateVersionRequest{Name: "761a83020eadcaf3-1", Message: message, FileID: file.ID},
	))(e)
	ct.Get(e.Admin.CreateTemplate(ctx, org, codersdk.CreateTemplateRequest{Name: "starter", VersionID: version.ID}))(e)
	return object{resource: ct.Template("starter"), exists: func() bool {
		all := ct.Get(e.Admin.TemplatesByOrganization(ctx, org))(e)
		for _, t := range all {
			e.Equal("the active version", version.ID, t.ActiveVersionID)
		}
		return len(all) == 1
	}}
}

func annotation(key, value string) func(*ct.Env, object) {
	return func(e *ct.Env, o object) {
		expand := strings.NewReplacer("$ID", o.id, "$ORG", organization(e).String())
		meta.AddAnnotations(o.resource, map[string]string{key: expand.Replace(value)})
	}
}

func connectionSecret(key string) func(*ct.Env, object) {
	return func(e *ct.Env, o object) {
		e.Must(e.Kube.Create(e.Context(), &corev1.Secret{
			ObjectMeta: ct.Meta(ct.ConnectionSecret),
			Type:       "connection.crossplane.io/v1alpha1",
			Data:       map[string][]byte{key: []byte(o.secret)},
		}))
	}
}

func marker(name, writer string) func(*ct.Env, object) {
	return func(e *ct.Env, o object) {
		cm := &corev1.ConfigMap{ObjectMeta: ct.Meta(name), Data: map[string]string{"id": o.id}}
		cm.Annotations = map[string]string{"coder.m.crossplane.io/written-by": writer}
		e.Must(e.Kube.Create(e.Context(), cm))
	}
}

// TestReleasedOwnership spells out each form in which a released provider stored that an object is its own. Clusters
// hold these, so the literals must never change.
func TestReleasedOwnership(t *testing.T) {
	const (
		externalName = "crossplane.io/external-name"
		creating     = "coder.m.crossplane.io/creating"
		uploaded     = "coder.m.crossplane.io/uploaded"
	)
	template := func(message string) func(*ct.Env) object {
		return func(e *ct.Env) object { return existingTemplate(e, message) }
	}
	userStatus := func(_ *ct.Env, o object) { o.resource.(*v1alpha1.User).Status.AtProvider.ID = o.id }
	userCreated := func(e *ct.Env, o object) {
		userStatus(e, o)
		annotation("crossplane.io/external-create-succeeded", "2026-01-01T00:00:00Z")(e, o)
	}
	type want struct {
		Reason  string
		Deleted bool // Deleting the resource deletes the object.
	}
	ours, theirs := want{ct.Available, true}, want{v1alpha1.ReasonNameTaken, false}
	cases := map[string]struct {
		object func(*ct.Env) object
		stored func(*ct.Env, object)
		want   want
	}{
		"ProxyExternalName": {existingProxy, annotation(externalName, "$ID"), ours},
		"ProxyCreating":     {existingProxy, annotation(creating, "Edge"), ours},
		"ProxyToken":        {existingProxy, connectionSecret("token"), ours},
		"ProxyMarker":       {existingProxy, marker("coderplane-abandoned-54b67e2d5dcc8933", "ProxyRegistration/edge"), ours},
		"ProxyOtherID":      {existingProxy, annotation(externalName, uuid.NewString()), theirs},
		"ProxyOtherName":    {existingProxy, annotation(creating, "rim"), theirs},

		"KeyExternalName": {existingKey, annotation(externalName, "$ID"), ours},
		"KeyCreating":     {existingKey, annotation(creating, "$ORG/pool"), ours},
		"KeySecret":       {existingKey, connectionSecret("key"), ours},
		"KeyMarker":       {existingKey, marker("coderplane-abandoned-79c86460822e973b", "ProvisionerKey/pool"), ours},
		"KeyOtherOrg":     {existingKey, annotation(creating, uuid.NewString()+"/pool"), theirs},

		"LicenseUploaded":    {existingLicense, annotation(uploaded, "0123456789abcdef e0d0c113a620b76e"), ours},
		"LicenseNotUploaded": {existingLicense, annotation(uploaded, "0123456789abcdef"), want{ct.Available, false}},

		"UserStatus":       {existingUser, userStatus, want{v1alpha1.ReasonInvalid, false}},
		"UserCreated":      {existingUser, userCreated, want{v1alpha1.ReasonInvalid, true}},
		"UserExternalName": {existingUser, annotation(externalName, "$ID"), want{v1alpha1.ReasonInvalid, true}},

		"TemplateMessage":      {template("Managed by coderplane: team/starter"), nil, ours},
		"TemplateRetried":      {template("Managed by coderplane: team/starter\nRetry: 1"), nil, ours},
		"TemplateOtherMessage": {template("Managed by coderplane: team/starter-2"), nil, theirs},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t)
			o := tc.object(e)
			if tc.stored != nil {
				tc.stored(e, o)
			}
			withStatus := o.resource.DeepCopyObject().(reconciler.Managed)
			e.Apply(o.resource)
			withStatus.SetResourceVersion(o.resource.GetResourceVersion())
			e.Must(e.Kube.Status().Update(e.Context(), withStatus))

			got := want{Reason: e.Settle(o.resource)}
			e.Equal("the object exists before the deletion", true, o.exists())
			e.Delete(o.resource)
			e.Expect(o.resource, ct.Gone)
			got.Deleted = !o.exists()
			e.Equal("the outcome", tc.want, got)
		})
	}
}

// TestReleasedOperatorOwnership does the same for the operator's Secret, and for the tokens that it may revoke.
func TestReleasedOperatorOwnership(t *testing.T) {
	e := ct.New(t, operatoraccess.Kind)
	secret := &e.Secret(ct.Config).Secret
	secret.Annotations = map[string]string{"coder.m.crossplane.io/written-by": "OperatorAccess/operator"}
	e.Must(e.Kube.Update(e.Context(), secret))
	sum := sha256.Sum256([]byte(secret.UID))
	ours, theirs := fmt.Sprintf("coderplane-%x-old", sum[:5]), "coderplane-0000000000-old"
	for _, name := range []string{ours, theirs} {
		ct.Get(e.Admin.CreateToken(e.Context(), codersdk.Me, codersdk.CreateTokenRequest{TokenName: name}))(e)
	}

	e.Ready(ct.OperatorAccess())
	var left []string
	for _, token := range ct.Get(e.Admin.Tokens(e.Context(), codersdk.Me, codersdk.TokensFilter{}))(e) {
		if strings.HasSuffix(token.TokenName, "-old") {
			left = append(left, token.TokenName)
		}
	}
	e.Equal("old tokens", []string{theirs}, left)
}
