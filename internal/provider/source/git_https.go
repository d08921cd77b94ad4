package source

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

func (r *repository) openHTTPS(ctx context.Context) (*session, error) {
	t, err := newTransport(r.dial, r.secret, sameRepository)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(allowLargeReply(ctx))
	end := func() { cancel(); t.CloseIdleConnections() }

	base := "https://" + r.url.Host + strings.TrimRight(r.url.EscapedPath(), "/")
	//nolint:bodyclose // end does.
	resp, err := r.send(ctx, t, http.MethodGet, base+"/info/refs?service=git-upload-pack", nil)
	if err == nil && !skipBanner(resp.Body) {
		err = errNotGit
	}
	if err != nil {
		end()
		return nil, err
	}
	base = "https://" + r.url.Host + strings.TrimSuffix(resp.Request.URL.EscapedPath(), "/info/refs")
	return &session{refs: resp.Body, close: end, ask: func(request []byte) (io.Reader, error) {
		_, _ = io.Copy(io.Discard, resp.Body) // So that the connection is used again.

		reply, err := r.send(ctx, t, http.MethodPost, base+"/git-upload-pack", request) //nolint:bodyclose // end does.
		if err != nil {
			return nil, err
		}
		return reply.Body, nil
	}}, nil
}

func (r *repository) send(ctx context.Context, t *transport, method, url string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, errBadURL
	}
	req.Header.Set("User-Agent", "git/coderplane") // Some hosts serve Git only to this prefix.
	if body != nil {
		req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		req.Header.Set("Accept", "application/x-git-upload-pack-result")
	}
	if password := secretText(r.secret, "password"); password != "" || r.user() != "" {
		req.SetBasicAuth(cmp.Or(r.user(), "git"), password)
	}
	resp, err := (&http.Client{Transport: t}).Do(req)
	if err == nil && resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, statusError(resp.StatusCode)
	}
	return resp, err
}

func (r *repository) user() string {
	return cmp.Or(secretText(r.secret, "username"), r.url.User.Username())
}

// secretText leaves out the newline that ends a value made from a file.
func secretText(secret map[string][]byte, key string) string {
	return strings.TrimRight(string(secret[key]), "\r\n")
}

// skipBanner reads what comes before the refs, and reports whether a Git server sent it.
func skipBanner(r io.Reader) bool {
	lines := pktline.NewScanner(r)
	return lines.Scan() && bytes.HasPrefix(lines.Bytes(), []byte("# service=git-upload-pack")) && lines.Scan()
}

// sameRepository lets a redirect add or remove .git, as GitLab's does. Any other could leave what a policy allows.
func sameRepository(req *http.Request) error {
	name := func(req *http.Request) string {
		u := req.URL
		return u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimSuffix(u.EscapedPath(), "/info/refs"), ".git")
	}
	if name(req) != name(firstRequest(req)) {
		return errRedirect
	}
	return nil
}
