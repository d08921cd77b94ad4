package managed

import (
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/test/table"
)

func TestJoin(t *testing.T) {
	for reason, tc := range map[string]struct {
		status        string
		needsOperator bool
		want          string
	}{
		"it must exist":             {"null", false, "ControlPlaneUnready"},
		"and have started":          {"{url: u}", false, "ControlPlaneUnready"},
		"which is enough":           {"{url: u, image: i}", false, "none"},
		"unless it lends its token": {"{url: u, image: i}", true, "ControlPlaneUnready"},
		"and has none":              {"{url: u, image: i, operatorTokenSecretRef: {name: s}}", true, "none"},
		"a copy is never joined":    {"{url: u, image: i, database: {copy: true}}", false, "ControlPlaneIsCopy"},
	} {
		cp := ControlPlane{Name: "main", Status: table.Parse[*v1alpha1.CoderControlPlaneStatus](t, tc.status)}
		_, cause := cp.Join(tc.needsOperator)
		table.Check(t, reason, tc.want, table.Reason(cause))
	}
}

func TestReceive(t *testing.T) {
	refused := State{Reason: "Refused", Message: "no"}
	for reason, tc := range map[string]struct {
		state           State
		value           string
		cause, unsynced string
	}{
		"it is awaited":                  {State{}, "", "Registering", "none"},
		"work in progress is no failure": {State{Reason: "Updating", Message: "soon"}, "", "Registering", "none"},
		"a failure is passed on":         {refused, "", "Refused", "Refused"},
		"but later stops no pod":         {refused, "token", "none", "Refused"},
	} {
		var c Credential
		c.Receive(tc.state, "it", tc.value)
		table.Check(t, reason, []string{tc.cause, tc.unsynced}, []string{table.Reason(c.Cause), table.Reason(c.Unsynced)})
	}
}
