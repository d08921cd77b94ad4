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

// openHTTPS starts a session in Git's smart HTTP protocol: a GET lists the refs, and a POST asks for a pack.
func (r *repository) openHTTPS(ctx context.Context) (*session, error) {
	t, err := newTransport(r.dial, r.secret, sameRepository)
	if err != nil {
		return nil, err
	}
	// Ending the context closes the body of each reply.
	ctx, cancel := context.WithCancel(allowLargeReply(ctx))
	end := func() {
		cancel()
		t.CloseIdleConnections()
	}

	host := "https://" + r.url.Host
	refsURL := host + strings.TrimRight(r.url.EscapedPath(), "/") + "/info/refs?service=git-upload-pack"
	refs, err := r.send(ctx, t, http.MethodGet, refsURL, nil) //nolint:bodyclose // end does.
	if err != nil {
		end()
		return nil, err
	}
	if !skipBanner(refs.Body) {
		end()
		return nil, errNotGit
	}

	// A redirect may have changed the repository's path.
	packURL := host + strings.TrimSuffix(refs.Request.URL.EscapedPath(), "/info/refs") + "/git-upload-pack"
	ask := func(request []byte) (io.Reader, error) {
		// The connection is used again only once the first reply has been read to its end.
		_, _ = io.Copy(io.Discard, refs.Body)
		reply, err := r.send(ctx, t, http.MethodPost, packURL, request) //nolint:bodyclose // end does.
		if err != nil {
			return nil, err
		}
		return reply.Body, nil
	}
	return &session{refs: refs.Body, ask: ask, close: end}, nil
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
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, statusError(resp.StatusCode)
	}
	return resp, nil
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
	if !lines.Scan() || !bytes.HasPrefix(lines.Bytes(), []byte("# service=git-upload-pack")) {
		return false
	}
	// An empty packet follows the banner.
	return lines.Scan()
}

// sameRepository lets a redirect add or remove .git, as GitLab's does. Any other could leave what a policy allows.
func sameRepository(req *http.Request) error {
	name := func(req *http.Request) string {
		repository := strings.TrimSuffix(req.URL.EscapedPath(), "/info/refs")
		return req.URL.Scheme + "://" + req.URL.Host + strings.TrimSuffix(repository, ".git")
	}
	if name(req) != name(firstRequest(req)) {
		return errRedirect
	}
	return nil
}
