package source

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// A Fetcher reads sources, and asks each at most once in an interval. Its zero value is ready for use.
type Fetcher struct {
	// Now is the clock by which intervals pass. Default: time.Now.
	Now func() time.Time

	dial dialFunc

	once       sync.Once
	revisions  memo[string]
	registries memo[http.RoundTripper]
	trees      memo[*tree]
	snapshots  memo[outcome]
	downloads  *semaphore.Weighted
	packing    sync.Mutex // Parsing takes many times a file's size.
}

// An outcome is what a folder of a revision gives. Even a refusal stays the same for good.
type outcome struct {
	snapshot *Snapshot
	refusal  error
}

// An origin is a repository or an image, with its credentials.
type origin interface {
	// pinned returns the revision if the request itself names one.
	pinned() string
	lookUp(ctx context.Context) (revision string, err error)
	download(ctx context.Context, revision string) (*tree, error)
}

// Git returns a folder of a Git repository.
func (f *Fetcher) Git(ctx context.Context, req Request) (*Snapshot, error) {
	f.once.Do(f.init)
	repo, err := newRepository(req, f.dial)
	if err != nil {
		return nil, err
	}
	snapshot, err := f.fetch(ctx, keyOf("git", req.Location, req.Secret), req, repo)
	return snapshot, gitFields.fill(err)
}

// OCI returns a folder of an image or artifact.
func (f *Fetcher) OCI(ctx context.Context, req Request) (*Snapshot, error) {
	f.once.Do(f.init)
	img, err := newImage(req, f.dial, &f.registries)
	if err != nil {
		return nil, err
	}
	req.Ref = img.ref.Identifier()
	snapshot, err := f.fetch(ctx, img.key, req, img)
	return snapshot, ociFields.fill(err)
}

func (f *Fetcher) init() {
	now := f.Now
	if now == nil {
		now = time.Now
	}
	if f.dial == nil {
		f.dial = dialer.DialContext
	}
	f.revisions = memo[string]{now: now, capacity: lookupCache}
	f.registries = memo[http.RoundTripper]{now: now, capacity: lookupCache}
	f.trees = memo[*tree]{now: now, capacity: treeCache, lifetime: treeLifetime}
	f.snapshots = memo[outcome]{now: now, capacity: SnapshotCache}
	f.downloads = semaphore.NewWeighted(MaxDownloads)
}

// fetch reads from an origin. The key stands for it and its credentials, so that nothing is shared beyond them.
func (f *Fetcher) fetch(ctx context.Context, key string, req Request, from origin) (*Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	folder, ok := cleanPath(req.Path)
	if !ok {
		return nil, errPathLeaves
	}
	interval := cmp.Or(req.Interval, defaultInterval)

	revision := from.pinned()
	if revision == "" {
		var err error
		revision, err = f.revisions.get(ctx, keyOf(key, req.Ref), freshness{interval: interval},
			func(ctx context.Context) (string, int, error) {
				revision, err := from.lookUp(ctx)
				return revision, len(revision), err
			})
		if err != nil {
			return nil, explain(err)
		}
	}

	fresh := freshness{interval: interval, forever: true}
	out, err := f.snapshots.get(ctx, keyOf(key, revision, folder), fresh, func(ctx context.Context) (outcome, int, error) {
		t, err := f.trees.get(ctx, keyOf(key, revision), fresh, f.download(from, revision))
		if err != nil {
			return outcome{}, 0, err
		}
		return f.pack(ctx, t, revision, folder)
	})
	if err != nil {
		return nil, explain(err)
	}
	return out.snapshot, out.refusal
}

func (f *Fetcher) download(from origin, revision string) loader[*tree] {
	return func(ctx context.Context) (*tree, int, error) {
		if err := f.downloads.Acquire(ctx, 1); err != nil {
			return nil, 0, err
		}
		defer f.downloads.Release(1)
		t, err := from.download(ctx, revision)
		if err != nil {
			return nil, 0, err
		}
		return t, t.size, nil
	}
}

func (f *Fetcher) pack(ctx context.Context, t *tree, revision, folder string) (outcome, int, error) {
	f.packing.Lock()
	defer f.packing.Unlock()
	files, variables, err := pack(ctx, t, folder)
	if err != nil {
		err = explain(err)
		return outcome{refusal: err}, len(err.Error()), ctx.Err()
	}
	size := 0
	for name, file := range files {
		size += len(name) + cap(file.Data) + entryCost
	}
	for name, value := range variables {
		size += len(name) + len(value) + entryCost
	}
	return outcome{snapshot: &Snapshot{
		Revision: revision, Subject: t.subject, Files: files, Variables: variables, Digest: digest(files, variables),
	}}, size, nil
}

// firstLine makes a message fit for a status.
func firstLine(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	line = strings.ReplaceAll(line[:min(len(line), 200)], "\x00", "")
	return strings.Clone(strings.TrimSpace(strings.ToValidUTF8(line, "")))
}
