package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A repository is the origin for Git. It speaks the protocol itself, with go-git's codecs. The clients of go-git won't
// do: they keep every ref and every unpacked object in memory, and the one for SSH reads ~/.ssh/config and can't be
// given a dialer.
type repository struct {
	url    *url.URL
	ref    string
	secret map[string][]byte
	dial   dialFunc
}

// A session is one run of git-upload-pack.
type session struct {
	refs  io.Reader                               // The list of refs, with which the server begins.
	ask   func(request []byte) (io.Reader, error) // Sends a request for a pack, and returns the reply.
	close func()
}

var scpLike = regexp.MustCompile(`^([\w.+-]+)@([\w.-]+|\[[\da-fA-F:.]+\]):(.+)$`)

func newRepository(req Request, dial dialFunc) (*repository, error) {
	u, err := parseGitURL(req.Location)
	if err != nil {
		return nil, errBadURL
	}
	knownScheme := u.Scheme == "https" || u.Scheme == "ssh"
	if !knownScheme || u.Hostname() == "" {
		return nil, errBadURL
	}
	if _, hasPassword := u.User.Password(); hasPassword {
		return nil, errPasswordInURL
	}
	// A policy judges the URL by its text, which must therefore name the repository that is read.
	climbs := slices.Contains(strings.Split(u.Path, "/"), "..")
	hasQuery := strings.ContainsAny(req.Location, "?#")
	// Over SSH the path becomes an argument of git-upload-pack.
	looksLikeFlag := strings.HasPrefix(u.Path, "-")
	if climbs || hasQuery || looksLikeFlag {
		return nil, errBadURL
	}
	return &repository{url: u, ref: req.Ref, secret: req.Secret, dial: dial}, nil
}

// parseGitURL also takes Git's short form for SSH, USER@HOST:PATH.
func parseGitURL(location string) (*url.URL, error) {
	if match := scpLike.FindStringSubmatch(location); match != nil {
		return &url.URL{Scheme: "ssh", User: url.User(match[1]), Host: match[2], Path: match[3]}, nil
	}
	return url.Parse(location)
}

func (r *repository) open(ctx context.Context) (*session, error) {
	if r.url.Scheme == "ssh" {
		return r.openSSH(ctx)
	}
	return r.openHTTPS(ctx)
}

func (r *repository) pinned() string {
	if plumbing.IsHash(r.ref) {
		return strings.ToLower(r.ref)
	}
	return ""
}

func (r *repository) lookUp(ctx context.Context) (string, error) {
	s, err := r.open(ctx)
	if err != nil {
		return "", err
	}
	defer s.close()

	// The first of these names that the server lists wins, so a branch wins over a tag, as for git clone. The suffix
	// ^{} names the commit of an annotated tag.
	ref := cmp.Or(r.ref, "HEAD")
	names := []string{ref + "^{}", ref, "refs/heads/" + ref, "refs/tags/" + ref + "^{}", "refs/tags/" + ref}
	ids := make([]string, len(names))
	_, err = readRefs(s.refs, func(name, id string) {
		if i := slices.Index(names, name); i >= 0 {
			ids[i] = strings.Clone(id)
		}
	})
	if err != nil {
		return "", err
	}
	id := cmp.Or(ids...)
	if id == "" {
		return "", noRef(r.ref)
	}
	return id, nil
}

// readRefs visits each ref that a server lists, and returns what the server can do.
func readRefs(r io.Reader, visit func(name, id string)) (*capability.List, error) {
	offered := capability.NewList()
	lines := pktline.NewScanner(r)
	for lines.Scan() {
		// An empty packet ends the list.
		if len(lines.Bytes()) == 0 {
			return offered, nil
		}
		// Each line is "ID NAME". The first also has the server's capabilities, after a NUL.
		text := strings.TrimSuffix(string(lines.Bytes()), "\n")
		line, capabilities, found := strings.Cut(text, "\x00")
		if found && offered.IsEmpty() {
			if err := offered.Decode([]byte(capabilities)); err != nil {
				return nil, err
			}
		}
		if slices.Contains(offered.Get(capability.ObjectFormat), "sha256") {
			return nil, errSHA256
		}
		if id, name, _ := strings.Cut(line, " "); plumbing.IsHash(id) {
			visit(name, id)
		}
	}
	// Over SSH, a server ends the session or sends an error for a repository that it won't show.
	if err := lines.Err(); err != nil && !errors.As(err, new(*pktline.ErrorLine)) {
		return nil, err
	}
	return nil, errNotFound
}

func (r *repository) download(ctx context.Context, commit string) (*tree, error) {
	data, err := r.fetch(ctx, commit)
	if err != nil {
		return nil, err
	}
	objects, err := indexPack(ctx, data)
	if err != nil {
		return nil, err
	}
	return objects.tree(ctx, commit)
}

// fetch returns the smallest pack with a commit that the server gives. What a server offers is no promise: Azure
// DevOps offers filters, and fails the one by size. So a request that fails is followed by a plainer one. The limits
// on a download hold for each.
func (r *repository) fetch(ctx context.Context, commit string) (*chunks, error) {
	for attempt := 0; ; attempt++ {
		data, more, err := r.try(ctx, commit, attempt)
		switch {
		case err == nil:
			return data, nil
		case more && mayBeRefusal(ctx, err):
			continue
		case strings.Contains(err.Error(), "not our ref"):
			return nil, noCommit(commit)
		}
		return nil, err
	}
}

// try sends one of the requests for a commit, and reports whether another is left. It has a session of its own, since
// a server ends one after a failure.
func (r *repository) try(ctx context.Context, commit string, attempt int) (data *chunks, more bool, err error) {
	s, err := r.open(ctx)
	if err != nil {
		return nil, false, err
	}
	defer s.close()
	requests, err := requestsFor(s.refs, commit)
	if err != nil {
		return nil, false, err
	}
	if attempt >= len(requests) {
		return nil, false, noCommit(commit)
	}
	data, err = receive(s, requests[attempt])
	return data, attempt+1 < len(requests), err
}

// mayBeRefusal reports whether a plainer request could fare better. Servers refuse with a status, with a line of their
// own wording, or by hanging up, so this can only rule out the failures that have another cause.
func mayBeRefusal(ctx context.Context, err error) bool {
	overLimit := errors.As(err, new(*templatefiles.InvalidError))
	return ctx.Err() == nil && !overLimit && !errors.Is(err, errThrottled)
}

// requestsFor returns the requests that may yield a commit, with the one for the smallest pack first.
func requestsFor(refs io.Reader, commit string) ([]*packp.UploadPackRequest, error) {
	var (
		tips     []plumbing.Hash // The branches and tags.
		listed   string          // The ID under which the server lists the commit, if it does.
		previous string          // The ID on the line before.
	)
	offered, err := readRefs(refs, func(name, id string) {
		isTagsCommit := strings.HasSuffix(name, "^{}")
		switch {
		case id == commit && isTagsCommit:
			// A server gives only what it lists as a ref. That is the annotated tag, on the line before.
			listed = cmp.Or(listed, previous)
		case id == commit:
			listed = id
		case !isTagsCommit && len(tips) < MaxEntries && branchOrTag.MatchString(name):
			tips = append(tips, plumbing.NewHash(id))
		}
		previous = id
	})
	if err != nil {
		return nil, err
	}

	want := plumbing.NewHash(cmp.Or(listed, commit))
	commitAlone := newRequests(offered, []plumbing.Hash{want}, true)
	if listed != "" || offered.Supports(capability.AllowReachableSHA1InWant) {
		return commitAlone, nil
	}
	// Only the whole history is sure to have an older commit. A server that takes unlisted tips may give it alone too.
	wholeHistory := newRequests(offered, tips, false)
	if offered.Supports(capability.AllowTipSHA1InWant) {
		return append(commitAlone, wholeHistory...), nil
	}
	return wholeHistory, nil
}

// newRequests asks for some commits: without large files if the server offers that, and then with them.
func newRequests(offered *capability.List, wants []plumbing.Hash, shallow bool) []*packp.UploadPackRequest {
	if len(wants) == 0 {
		return nil
	}
	request := func() *packp.UploadPackRequest {
		req := packp.NewUploadPackRequestFromCapabilities(offered)
		req.Capabilities.Delete(capability.ThinPack)
		req.Wants = wants
		if shallow && offered.Supports(capability.Shallow) {
			req.Depth = packp.DepthCommits(1)
			_ = req.Capabilities.Set(capability.Shallow)
		}
		return req
	}
	if !offered.Supports(capability.Filter) {
		return []*packp.UploadPackRequest{request()}
	}
	filtered := request()
	filtered.Filter = packp.FilterBlobLimit(templatefiles.MaxContent+1, packp.BlobLimitPrefixNone)
	_ = filtered.Capabilities.Set(capability.Filter)
	return []*packp.UploadPackRequest{filtered, request()}
}

var branchOrTag = regexp.MustCompile(`^refs/(heads|tags)/`)

// receive sends a request and returns the pack that answers it.
func receive(s *session, req *packp.UploadPackRequest) (*chunks, error) {
	var body bytes.Buffer
	if err := req.UploadRequest.Encode(&body); err != nil {
		return nil, err
	}
	if err := pktline.NewEncoder(&body).EncodeString("done\n"); err != nil {
		return nil, err
	}
	reply, err := s.ask(body.Bytes())
	if err != nil {
		return nil, err
	}
	resp := packp.NewUploadPackResponse(req)
	if err := resp.Decode(io.NopCloser(reply)); err != nil {
		return nil, err
	}
	switch {
	case req.Capabilities.Supports(capability.Sideband64k):
		return readChunks(sideband.NewDemuxer(sideband.Sideband64k, resp))
	case req.Capabilities.Supports(capability.Sideband):
		return readChunks(sideband.NewDemuxer(sideband.Sideband, resp))
	}
	return readChunks(resp)
}
