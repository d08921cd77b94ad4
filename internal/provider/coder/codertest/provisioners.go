package codertest

import (
	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

func (s *Server) provisioners() *table[codersdk.ProvisionerDaemon] {
	return tableOf[codersdk.ProvisionerDaemon](s)
}

// SeedProvisioner gives the provisioner with a key a status. The server's own have codersdk.ProvisionerKeyUUIDBuiltIn.
func (s *Server) SeedProvisioner(key uuid.UUID, status codersdk.ProvisionerDaemonStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := find(s.provisioners().rows, func(d *codersdk.ProvisionerDaemon) bool { return d.KeyID == key })
	if d == nil {
		d = &codersdk.ProvisionerDaemon{ID: uuid.New(), KeyID: key}
		s.provisioners().rows = append(s.provisioners().rows, d)
	}
	d.Status = &status
}

var _ = register(func(s *Server) {
	list := func(*call) reply { return ok(append([]*codersdk.ProvisionerDaemon{}, s.provisioners().rows...)) }
	s.route("GET /organizations/{org}/provisionerdaemons", list, s.signedIn, s.inOrganization)
})
