package source

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A Fetcher reads sources, and asks each at most once in an interval. Its zero value is ready for use.
type Fetcher struct {
	// Now is the clock by which intervals pass. Default: time.Now.
	Now func() time.Time

	dial dialFunc // Tests replace it.

	once       sync.Once
	registries memo[http.RoundTripper] // A signed-in transport for each repository of images.
	revisions  memo[string]            // The revision that each branch or tag had.
	trees      memo[*tree]             // The download of each revision.
	snapshots  memo[outcome]           // The template in each folder of a revision.
	downloads  *semaphore.Weighted
	packing    sync.Mutex // Templates are packed one at a time, since parsing takes many times a file's size.
}

// An outcome is the result of packing a folder. A revision never changes, so a refusal is cached just as a snapshot is.
type outcome struct {
	snapshot *Snapshot
	refusal  error
}

// An origin is a repository or an image, with its credentials.
type origin interface {
	// pinned returns the revision if the request itself names one.
	pinned() string
	// lookUp asks the server which revision the request's branch or tag has now.
	lookUp(ctx context.Context) (revision string, err error)
	// download gets the files of a revision.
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

// fetch takes the three steps for a request. The key stands for the origin and its credentials. It is part of each key
// in the caches, so that no tenant gets what another's credentials have read.
func (f *Fetcher) fetch(ctx context.Context, key string, req Request, from origin) (*Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	folder, inside := templatefiles.CleanPath(req.Path)
	if !inside {
		return nil, errPathLeaves
	}
	interval := cmp.Or(req.Interval, defaultInterval)

	revision, err := f.revision(ctx, keyOf(key, req.Ref), interval, from)
	if err != nil {
		return nil, explain(err)
	}

	// What a revision holds never changes, so only a failure to read it is tried again.
	fresh := freshness{interval: interval, forever: true}
	downloadAndPack := func(ctx context.Context) (outcome, int, error) {
		downloaded, err := f.trees.get(ctx, keyOf(key, revision), fresh, f.download(from, revision))
		if err != nil {
			return outcome{}, 0, err
		}
		return f.pack(ctx, downloaded, revision, folder)
	}
	packed, err := f.snapshots.get(ctx, keyOf(key, revision, folder), fresh, downloadAndPack)
	if err != nil {
		return nil, explain(err)
	}
	return packed.snapshot, packed.refusal
}

// revision returns the revision that a request means, and asks the server at most once in an interval.
func (f *Fetcher) revision(ctx context.Context, key string, interval time.Duration, from origin) (string, error) {
	if pinned := from.pinned(); pinned != "" {
		return pinned, nil
	}
	lookUp := func(ctx context.Context) (string, int, error) {
		revision, err := from.lookUp(ctx)
		return revision, len(revision), err
	}
	return f.revisions.get(ctx, key, freshness{interval: interval}, lookUp)
}

// download returns the loader of a revision's tree, which waits for its turn among MaxDownloads.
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

// pack returns the template in a folder, with its size in memory. It returns an error only if the time has run out, so
// that this isn't cached as the folder's fault.
func (f *Fetcher) pack(ctx context.Context, t *tree, revision, folder string) (outcome, int, error) {
	f.packing.Lock()
	defer f.packing.Unlock()
	files, variables, err := templatefiles.Pack(ctx, t, folder)
	if err != nil {
		refusal := explain(err)
		return outcome{refusal: refusal}, len(refusal.Error()), ctx.Err()
	}

	size := 0
	for name, file := range files {
		size += len(name) + cap(file.Data) + entryCost
	}
	for name, value := range variables {
		size += len(name) + len(value) + entryCost
	}
	snapshot := &Snapshot{
		Revision:  revision,
		Subject:   t.subject,
		Files:     files,
		Variables: variables,
		Digest:    templatefiles.Digest(files, variables),
	}
	return outcome{snapshot: snapshot}, size, nil
}

// firstLine makes a message fit for a status: one short line of valid UTF-8.
func firstLine(message string) string {
	const maxLength = 200
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	line = line[:min(len(line), maxLength)]
	line = strings.ReplaceAll(line, "\x00", "")
	line = strings.TrimSpace(strings.ToValidUTF8(line, ""))
	// Without a copy, the line would keep the whole message in memory.
	return strings.Clone(line)
}
