package reconciler_test

import (
	"context"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
	"github.com/coderplane/coderplane/internal/provider/user"
)

func controlledBy(obj metav1.Object, uid types.UID) {
	meta.AddOwnerReference(obj, metav1.OwnerReference{Kind: "Team", Name: string(uid), UID: uid, Controller: new(true)})
}

// target stores a User that shows an ID.
func target(e *ct.Env, namespace, name, id, team string, controller types.UID) *v1alpha1.User {
	u := ct.User(name)
	u.Namespace, u.Labels = namespace, map[string]string{"team": team}
	controlledBy(u, controller)
	e.Apply(u)
	u.Status.AtProvider.ID = id
	e.Must(e.Kube.Status().Update(e.Context(), u))
	return u
}

func TestResolve(t *testing.T) {
	type refs = v1alpha1.UserReferences
	named := func(name string) refs { return refs{UserRef: &v1alpha1.Reference{Name: name}} }
	team := func(name string, sibling bool) refs {
		return refs{UserSelector: &v1alpha1.Selector{MatchLabels: map[string]string{"team": name}, MatchControllerRef: &sibling}}
	}
	const missing = v1alpha1.ReasonInputMissing
	cases := map[string]struct {
		plain              string
		refs               refs
		id, reason, phrase string
	}{
		"None":           {reason: ct.Available},
		"Plain":          {plain: "ada", id: "ada", reason: ct.Available},
		"Name":           {refs: named("bob"), id: "id-bob", reason: ct.Available},
		"Labels":         {refs: team("blue", false), id: "id-cy", reason: ct.Available},
		"Controller":     {refs: team("red", true), id: "id-ada", reason: ct.Available},
		"NoSuchName":     {refs: named("eve"), reason: missing, phrase: `User "eve" doesn't exist`},
		"OtherNamespace": {refs: named("far"), reason: missing, phrase: "correct userRef"},
		"NoMatch":        {refs: team("blue", true), reason: missing, phrase: "userSelector matches 0"},
		"TwoMatches":     {refs: team("red", false), reason: missing, phrase: "userSelector matches 2"},
		"NotInCoder":     {refs: named("new"), reason: missing, phrase: `User "new" is not in Coder yet`},
		"TwoWays":        {plain: "ada", refs: named("bob"), reason: v1alpha1.ReasonInvalid, phrase: "user, userRef and userSelector"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			e := ct.New(t, user.Kind, ct.Referrer(func(ctx context.Context, s *reconciler.Scope) (string, error) {
				return s.User(ctx, tc.plain, tc.refs)
			}))
			target(e, ct.Namespace, "ada", "id-ada", "red", "ours")
			target(e, ct.Namespace, "bob", "id-bob", "red", "theirs")
			target(e, ct.Namespace, "cy", "id-cy", "blue", "theirs")
			target(e, ct.Namespace, "new", "", "green", "theirs")
			target(e, "elsewhere", "far", "id-far", "blue", "ours")
			cr := ct.License()
			controlledBy(cr, "ours")
			e.Expect(e.Apply(cr), tc.reason, tc.phrase)
			e.Equal("the ID", tc.id, cr.Status.AtProvider.ID)
			if tc.reason == ct.Available {
				e.ExpectRest(cr)
			}
		})
	}
}

// TestReferToObserved also has the targets go first, as they may when a namespace is deleted.
func TestReferToObserved(t *testing.T) {
	var userID, templateID string
	e := ct.New(t, user.Kind, template.Kind, ct.Referrer(func(ctx context.Context, s *reconciler.Scope) (_ string, err error) {
		userID, err = s.User(ctx, "", v1alpha1.UserReferences{UserRef: &v1alpha1.Reference{Name: "admin"}})
		if err != nil {
			return "", err
		}
		templateID, err = s.Template(ctx, "", v1alpha1.TemplateReferences{TemplateSelector: &v1alpha1.Selector{}})
		return "", err
	}))
	u, tmpl := observer(existingUser(e)), observer(strangeTemplate(e))
	cr := e.Apply(ct.License())
	e.Ready(u.resource)
	e.Apply(tmpl.resource)
	e.Expect(cr, v1alpha1.ReasonInputMissing, "not in Coder yet")
	e.Expect(tmpl.resource, ct.Available)
	e.ExpectRest(cr)
	e.Equal("the IDs", []string{u.id, tmpl.id}, []string{userID, templateID})

	for _, o := range []object{u, tmpl} {
		e.Delete(o.resource)
		e.Expect(o.resource, ct.Gone)
	}
	e.Expect(cr, v1alpha1.ReasonInputMissing)
	e.Delete(cr)
	e.Expect(cr, ct.Gone)
	e.Equal("the IDs during the deletion", []string{u.id, tmpl.id}, []string{userID, templateID})
}
