package reconciler_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func markers(e *ct.Env) []corev1.ConfigMap {
	all := &corev1.ConfigMapList{}
	e.Must(e.Kube.List(e.Context(), all, client.InNamespace(ct.Namespace)))
	return all.Items
}

// abandon leaves a resource's object in Coder, and the marker that the released provider wrote for a proxy or a key.
func abandon(e *ct.Env, mg reconciler.Managed) {
	e.Ready(mg)
	writer := ct.Get(e.Kube.GroupVersionKindFor(mg))(e).Kind + "/" + mg.GetName()
	sum := sha256.Sum256([]byte(writer))
	marker(fmt.Sprintf("coderplane-abandoned-%x", sum[:8]), writer)(e, object{id: meta.GetExternalName(mg)})
	e.DeleteDeeds() // That release kept none.
	mg.SetFinalizers(nil)
	e.Delete(e.Apply(mg))
	e.DeleteSecret(ct.ConnectionSecret) // As the garbage collector would.
}

// doomedList is an access list that is being deleted, and so is about to leave a marker.
func doomedList(e *ct.Env) reconciler.Managed {
	e.Ready(ct.Template("starter"))
	cr := ct.TemplateACL("starter")
	cr.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{}
	e.Ready(cr)
	e.Delete(cr)
	return cr
}

func TestMarkerFaults(t *testing.T) {
	takenBack := func(resource func() reconciler.Managed, key string, inCoder func(*ct.Env) string) ct.Scenario {
		return ct.Scenario{
			Arrange: func(e *ct.Env) reconciler.Managed { abandon(e, resource()); return e.Apply(resource()) },
			Assert: func(e *ct.Env) {
				e.Equal("the stored secret", inCoder(e), e.Stored(ct.ConnectionSecret, key))
				e.Equal("markers", 0, len(markers(e)))
			},
		}
	}
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Leave": {
			Arrange: doomedList,
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("markers", 1, len(markers(e))) },
		},
		"TakeProxyBack": takenBack(func() reconciler.Managed { return ct.ProxyRegistration("edge") }, v1alpha1.KeyToken,
			func(e *ct.Env) string { return e.Fake.ProxyToken("edge") }),
		"TakeKeyBack": takenBack(func() reconciler.Managed { return ct.ProvisionerKey("pool") }, v1alpha1.KeyProvisionerKey,
			func(e *ct.Env) string { return e.Fake.ProvisionerKey("pool") }),
	})
}

func TestMarker(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"ThatVeryObject": {Reason: "A stranger who has taken the name since is left alone.", Run: func(e *ct.Env) {
			abandon(e, ct.ProxyRegistration("edge"))
			e.Must(e.Admin.DeleteWorkspaceProxyByName(e.Context(), "edge"))
			theirs := ct.Get(
				e.Admin.CreateWorkspaceProxy(e.Context(), codersdk.CreateWorkspaceProxyRequest{Name: "edge"}),
			)(e).ProxyToken
			e.Expect(e.Apply(ct.ProxyRegistration("edge")), v1alpha1.ReasonNameTaken)
			e.Equal("their token", theirs, e.Fake.ProxyToken("edge"))
		}},
		"ThatNameOnly": {Reason: "A resource of another name does not get the object.", Run: func(e *ct.Env) {
			abandon(e, ct.ProxyRegistration("edge"))
			other := ct.ProxyRegistration("edge")
			other.Name = "other"
			e.Expect(e.Apply(other), v1alpha1.ReasonNameTaken)
			e.Equal("markers", 1, len(markers(e)))
		}},
		"ShortLivedSuccessor": {
			Reason: "One that never reached Coder has no finalizer, so the marker must outlast it.",
			Run: func(e *ct.Env) {
				abandon(e, ct.ProxyRegistration("edge"))
				e.Down = true
				brief := e.Apply(ct.ProxyRegistration("edge"))
				e.Expect(brief, v1alpha1.ReasonUnreachable)
				e.Delete(brief)
				e.Down = false
				e.Ready(ct.ProxyRegistration("edge"))
			},
		},
		"NewDatabase": {
			Reason: "A marker for an object that is gone is dropped, whatever the length of the name.",
			Run: func(e *ct.Env) {
				first := ct.ProxyRegistration("edge")
				first.Name = strings.Repeat("n", 253)
				second := first.DeepCopy()
				abandon(e, first)
				e.Equal("markers before", 1, len(markers(e)))
				e.Must(e.Admin.DeleteWorkspaceProxyByName(e.Context(), "edge"))
				e.ExpectRest(e.Apply(second))
				e.Equal("markers", 0, len(markers(e)))
			},
		},
		"Terminating": {Reason: "A marker that is refused doesn't hold the deletion.", Run: func(e *ct.Env) {
			cr := doomedList(e)
			e.Terminating = true
			e.Expect(cr, ct.Gone)
			e.Equal("markers", 0, len(markers(e)))
		}},
		"SomeoneElses": {
			Reason: "A ConfigMap of that name that we didn't write is neither read, changed nor deleted.",
			Run: func(e *ct.Env) {
				abandon(e, ct.ProxyRegistration("edge"))
				theirs := markers(e)
				e.Equal("markers", 1, len(theirs))
				for i := range theirs {
					theirs[i].Annotations = nil
					e.Must(e.Kube.Update(e.Context(), &theirs[i]))
				}
				cr := ct.ProxyRegistration("edge")
				e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
				e.Must(e.Admin.DeleteWorkspaceProxyByName(e.Context(), "edge"))
				e.ExpectRest(cr)
				e.Equal("their ConfigMap", theirs, markers(e))
			},
		},
	})
}
