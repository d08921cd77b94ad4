package codertest

import (
	"encoding/json"
	"fmt"
)

// StateSecret is in every state, as an agent's token is.
const StateSecret = "secret-of-the-state"

var _ = register(func(s *Server) {
	s.route("GET /workspacebuilds/{id}/state", withObject(s.workspaceOfBuild, getState), s.signedIn, owner)
})

func (s *Server) workspaceOfBuild(c *call) *workspace {
	b := s.buildByID(c)
	return find(tableOf[workspace](s).rows, func(w *workspace) bool { return b != nil && w.ID == b.WorkspaceID })
}

// getState has an agent, and the volume claim that a test has given the workspace.
func getState(_ *call, w *workspace) reply {
	const resource = `{"mode": "managed", "type": %q, "instances": [{"attributes": %s}]}`
	resources := fmt.Sprintf(resource, "coder_agent", fmt.Sprintf(`{"token": %q}`, StateSecret))
	if w.Claim.Name != "" {
		attributes := fmt.Sprintf(`{"metadata": [{"namespace": %q, "name": %q}]}`, w.Claim.Namespace, w.Claim.Name)
		resources += "," + fmt.Sprintf(resource, "kubernetes_persistent_volume_claim_v1", attributes)
	}
	return ok(json.RawMessage(`{"version": 4, "resources": [` + resources + `]}`))
}
