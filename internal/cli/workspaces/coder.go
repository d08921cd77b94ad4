package workspaces

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/inventory"
)

const (
	// headerToken passes through the API server, which keeps the header Authorization for itself.
	headerToken = "Coder-Session-Token"
	// headerVersion is on each of Coder's replies, and so tells them from those of the API server or another proxy.
	headerVersion = "X-Coder-Build-Version"
	maxReplyBytes = 64 << 20
)

// A coder calls the API of one Coder with one token.
type coder struct {
	http  *http.Client
	base  string
	token string
}

// dial returns a client of the Coder at an address. With none it goes through the API server to the control plane's
// Service, which works for a Coder that has no public address too.
func dial(cluster *cli.Cluster, controlPlane *status.ControlPlane, address, token string) (*coder, error) {
	// Go would send the token along to wherever a redirect leads.
	refuseRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	api := &coder{token: token, http: &http.Client{Timeout: cluster.Config.Timeout, CheckRedirect: refuseRedirect}}
	if address != "" {
		parsed, err := url.Parse(address)
		isServer := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
		if !isServer || parsed.User != nil {
			return nil, errors.New(msgBadURL)
		}
		api.base = strings.TrimSuffix(address, "/")
		return api, nil
	}

	inCluster, err := url.Parse(controlPlane.Status.URL)
	service, _ := inventory.Service(controlPlane.Status.URL)
	if err != nil || service == "" {
		return nil, fmt.Errorf(msgNoAddress, controlPlane)
	}
	server, _, err := rest.DefaultServerUrlFor(cluster.Config)
	if err != nil {
		return nil, err
	}
	port := service + ":" + cmp.Or(inCluster.Port(), "80")
	api.base = server.JoinPath("api/v1/namespaces", controlPlane.GetNamespace(), "services", port, "proxy").String()
	api.http.Transport, err = rest.TransportFor(cluster.Config)
	return api, err
}

// Read returns the body of the reply to a GET.
func (c *coder) Read(ctx context.Context, path string) ([]byte, error) {
	return c.call(ctx, http.MethodGet, path, nil)
}

// build asks for a build of a workspace, on the version and with the parameters that it has.
func (c *coder) build(ctx context.Context, workspaceID, transition string) (inventory.Build, error) {
	request, _ := json.Marshal(map[string]string{"transition": transition}) // Any strings can be encoded.
	var build inventory.Build
	reply, err := c.call(ctx, http.MethodPost, workspacePath(workspaceID)+"/builds", request)
	if err != nil {
		return build, err
	}
	err = json.Unmarshal(reply, &build)
	return build, err
}

func workspacePath(id string) string { return "/api/v2/workspaces/" + url.PathEscape(id) }

func buildPath(id string) string { return "/api/v2/workspacebuilds/" + url.PathEscape(id) }

func (c *coder) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set(headerToken, c.token)
	req.Header.Set("Content-Type", "application/json")
	res, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf(msgNotCoder, err)
	}
	defer res.Body.Close()
	reply, err := io.ReadAll(http.MaxBytesReader(nil, res.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("cannot read Coder's reply: %w", err)
	}
	return reply, refusalOf(res, reply)
}

// refusalOf returns nil if a reply is Coder's, and a success.
func refusalOf(res *http.Response, body []byte) error {
	isCoders := res.Header.Get(headerVersion) != ""
	if isCoders && res.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	// Coder and the API server both explain themselves in a field of this name. Any other server gets only its status.
	var refusal struct{ Message, Detail string }
	_ = json.Unmarshal(body, &refusal)
	why := cmp.Or(strings.TrimSpace(refusal.Message+" "+refusal.Detail), res.Status)
	switch {
	case !isCoders:
		return fmt.Errorf(msgNotCoder, why)
	case res.StatusCode == http.StatusUnauthorized:
		return errors.New(msgRefusesToken)
	}
	return fmt.Errorf("Coder refuses: %s", why) //nolint:staticcheck // It begins with a name.
}
