package codertest

import (
	"io"
	"net/http"
	"sync"

	"github.com/coder/coder/v2/codersdk"
	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/hashicorp/yamux"
)

// Pods is a Server that also answers the real commands `coder wsproxy server` and `coder provisioner start`.
// Their routes are kept apart because some hold a connection open, and a Server answers one request at a time.
type Pods struct {
	*Server

	mux *http.ServeMux
	// client asks each proxy for its health, at the URL that it has registered.
	client *http.Client
	// imports hands a template to whichever provisioner asks for a job first.
	imports chan *importJob

	mu       sync.Mutex
	replicas map[uuid.UUID]ProxyReplica
	reports  map[string]codersdk.ProxyHealthReport
}

// ForPods returns the Server with the routes that proxies and provisioners call. It reaches proxies through client.
func (s *Server) ForPods(client *http.Client) *Pods {
	p := &Pods{
		Server:   s,
		mux:      http.NewServeMux(),
		client:   client,
		imports:  make(chan *importJob),
		replicas: map[uuid.UUID]ProxyReplica{},
		reports:  map[string]codersdk.ProxyHealthReport{},
	}
	p.mux.Handle("/", s)
	p.mux.HandleFunc("POST /api/v2/workspaceproxies/me/register", p.asProxy(p.registerReplica))
	p.mux.HandleFunc("POST /api/v2/workspaceproxies/me/deregister", p.asProxy(p.deregisterReplica))
	p.mux.HandleFunc("GET /api/v2/workspaceproxies/me/coordinate", p.asProxy(coordinateNothing))
	p.mux.HandleFunc("GET /api/v2/workspaceproxies/me/crypto-keys", p.serveCryptoKeys)
	p.mux.HandleFunc("GET /api/v2/organizations/{org}/provisionerdaemons/serve", p.serveProvisioner)
	return p
}

func (p *Pods) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.mux.ServeHTTP(w, r) }

// acceptSession turns a request into what both commands speak: many streams within one WebSocket.
// If it fails, the caller has been answered.
func acceptSession(w http.ResponseWriter, r *http.Request) (*yamux.Session, error) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	return yamux.Server(websocket.NetConn(r.Context(), conn, websocket.MessageBinary), config)
}
