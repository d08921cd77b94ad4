// Package coder is the only package that dials Coder.
//
// dialer.go makes a Client, and gives codersdk a transport with time limits, no redirects and respect for 429.
// client.go and organizations.go add the calls that codersdk lacks, or makes in a way that doesn't suit. errors.go
// tells Coder's refusals apart. builds.go judges jobs, builds and agents, for templates and workspaces.
package coder

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

// ProxyTokenHeader carries a workspace proxy's token.
const ProxyTokenHeader = "Coder-External-Proxy-Token"

const pageSize = 100

// A Client calls one Coder with one token.
type Client struct {
	*codersdk.Client
}

// As returns a client for the same Coder with another token, or with none.
func (c *Client) As(token string) *Client {
	return &Client{codersdk.New(c.URL, codersdk.WithHTTPClient(c.HTTPClient), codersdk.WithSessionToken(token))}
}

// OrganizationID resolves a name or an ID. The empty name is the default organization.
func (c *Client) OrganizationID(ctx context.Context, name string) (uuid.UUID, error) {
	if name == "" {
		name = codersdk.DefaultOrganization
	}
	org, err := c.OrganizationByName(ctx, name)
	return org.ID, err
}

// AsID tells an ID from a name. uuid.Parse alone also takes 32 bare digits, which are a valid name.
func AsID(nameOrID string) (uuid.UUID, bool) {
	id, _ := uuid.Parse(nameOrID)
	return id, strings.EqualFold(nameOrID, id.String())
}

// Features lists the features to which Coder is entitled, and the errors that it shows about its licences. The
// open-source build has neither.
func (c *Client) Features(ctx context.Context) (names, licenseErrors []string, err error) {
	all, err := c.Entitlements(ctx)
	if Is(err, NoRoute) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the entitlements: %w", err)
	}
	for name, f := range all.Features {
		if f.Entitlement.Entitled() {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return names, slices.Sorted(slices.Values(all.Errors)), nil
}

// AcceptsProxyToken reports whether a proxy could sign in with token. It asks for the keys of no
// feature, which Coder turns down after it has checked the token: nothing changes, and no key is sent.
func (c *Client) AcceptsProxyToken(ctx context.Context, token string) (bool, error) {
	if !LooksLikeToken(token) {
		return false, nil
	}
	err := c.As("").get(ctx, "/api/v2/workspaceproxies/me/crypto-keys", &struct{}{}, header(ProxyTokenHeader, token))
	switch {
	case err == nil, Is(err, Invalid):
		return true, nil
	case Is(err, Unauthorized):
		return false, nil
	}
	return false, err
}

// ProvisionerKeyID returns the ID of a key, or uuid.Nil if Coder refuses it. Coder reads the key
// from the header alone, so unlike codersdk this keeps it out of the URL, and out of access logs.
func (c *Client) ProvisionerKeyID(ctx context.Context, key string) (uuid.UUID, error) {
	if !LooksLikeToken(key) {
		return uuid.Nil, nil
	}
	var found codersdk.ProvisionerKey
	err := c.As("").get(ctx, "/api/v2/provisionerkeys/me", &found, header(codersdk.ProvisionerDaemonKey, key))
	if Is(err, Unauthorized, Invalid) {
		return uuid.Nil, nil
	}
	return found.ID, err
}

// ImportLog returns what a version's import has logged so far. codersdk can only follow a log.
func (c *Client) ImportLog(ctx context.Context, version uuid.UUID) ([]codersdk.ProvisionerJobLog, error) {
	var lines []codersdk.ProvisionerJobLog
	err := c.get(ctx, "/api/v2/templateversions/"+version.String()+"/logs", &lines)
	return lines, err
}

// BuildLog returns what a workspace's build has logged so far.
func (c *Client) BuildLog(ctx context.Context, build uuid.UUID) ([]codersdk.ProvisionerJobLog, error) {
	var lines []codersdk.ProvisionerJobLog
	err := c.get(ctx, "/api/v2/workspacebuilds/"+build.String()+"/logs", &lines)
	return lines, err
}

// AgentLog returns what an agent's scripts have printed so far.
func (c *Client) AgentLog(ctx context.Context, agent uuid.UUID) ([]codersdk.WorkspaceAgentLog, error) {
	var lines []codersdk.WorkspaceAgentLog
	err := c.get(ctx, "/api/v2/workspaceagents/"+agent.String()+"/logs", &lines)
	return lines, err
}

// EachWorkspace yields the workspaces that match a filter, and asks for each page only when it is reached. An error
// ends it.
func (c *Client) EachWorkspace(
	ctx context.Context, filter codersdk.WorkspaceFilter,
) iter.Seq2[codersdk.Workspace, error] {
	return func(yield func(codersdk.Workspace, error) bool) {
		filter.Limit = pageSize
		for ; ; filter.Offset += pageSize {
			page, err := c.Workspaces(ctx, filter)
			if err != nil {
				yield(codersdk.Workspace{}, fmt.Errorf("cannot list the workspaces: %w", err))
				return
			}
			for _, w := range page.Workspaces {
				if !yield(w, nil) {
					return
				}
			}
			if filter.Offset+pageSize >= page.Count {
				return
			}
		}
	}
}

// Promote makes a version the active one. codersdk's own call drops transport errors.
func (c *Client) Promote(ctx context.Context, template, version uuid.UUID) error {
	path := "/api/v2/templates/" + template.String() + "/versions"
	return c.call(ctx, http.MethodPatch, path, codersdk.UpdateActiveTemplateVersion{ID: version}, &codersdk.Response{})
}

// Read returns the body of the reply to a GET, for the package inventory. The path may have a query.
func (c *Client) Read(ctx context.Context, path string) ([]byte, error) {
	res, err := c.Request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, codersdk.ReadBodyAsError(res)
	}
	return io.ReadAll(res.Body)
}

func (c *Client) get(ctx context.Context, path string, out any, opts ...codersdk.RequestOption) error {
	return c.call(ctx, http.MethodGet, path, nil, out, opts...)
}

// call sends in as JSON, and decodes a reply with status 200 into out.
func (c *Client) call(ctx context.Context, method, path string, in, out any, opts ...codersdk.RequestOption) error {
	res, err := c.Request(ctx, method, path, in, opts...)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return codersdk.ReadBodyAsError(res)
	}
	return json.NewDecoder(res.Body).Decode(out)
}

func header(name, value string) codersdk.RequestOption {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

// HasRole reports whether a user has any of those site-wide roles.
func HasRole(u codersdk.User, roles ...string) bool {
	return slices.ContainsFunc(u.Roles, func(r codersdk.SlimRole) bool { return slices.Contains(roles, r.Name) })
}

// LooksLikeToken reports whether token is one word of ASCII, as each of Coder's tokens is.
func LooksLikeToken(token string) bool {
	return token != "" && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}
