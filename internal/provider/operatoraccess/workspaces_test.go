package operatoraccess_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func TestWorkspacesMatch(t *testing.T) {
	e := newEnv(t)
	e.CoderRunsIn(ct.Namespace)
	volume := func(namespace string) *corev1.PersistentVolumeClaim {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: ct.Meta("home")}
		claim.Namespace = namespace
		claim.Labels = map[string]string{"com.coder.workspace.id": "made-since-the-backup"}
		e.Must(e.Kube.Create(e.Context(), claim))
		return claim
	}
	unowned := volume(ct.Namespace)
	volume("another-tenant")
	cr := ready(e)
	shows := func(want string) {
		t.Helper()
		e.Expect(cr, ct.Available)
		c := cr.GetCondition(v1alpha1.ConditionWorkspacesMatch)
		if got := fmt.Sprint(c.Status, " ", c.Reason, " ", c.Message); !strings.HasPrefix(got, want) {
			t.Errorf("the condition is %q, and not %q", got, want)
		}
	}

	shows("False Unowned Objects that belong to no workspace: PersistentVolumeClaim team/home. Run coderplane workspaces repair -n team")
	e.ExpectRest(cr)

	e.Delete(unowned)
	e.Advance(ct.Poll)
	shows("True Available")
	lists := e.Count(http.MethodGet, "/workspaces")
	e.ExpectRest(cr)
	e.Equal("lists in a poll while all matches", lists, e.Count(http.MethodGet, "/workspaces"))

	volume(ct.Namespace)
	e.Advance(5 * time.Minute)
	shows("False Unowned")
}
