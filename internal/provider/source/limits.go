package source

import (
	"io"
	"time"
)

// Limits on one revision of a source.
const (
	MaxDownload = 48 << 20  // Bytes as they are sent, and bytes kept of an image's files.
	MaxUnpacked = 512 << 20 // Bytes after decompression and deltas. They pass through memory, and aren't kept.
	MaxEntries  = 200_000   // Git objects, or entries of an image's layers.
)

// Limits on a Fetcher.
const (
	Timeout       = 40 * time.Second // For one call, with its wait for a turn.
	MaxDownloads  = 2                // At once.
	RetryAfter    = 10 * time.Second // How long a failure to read is remembered, unless the interval is shorter.
	SnapshotCache = 32 << 20         // Bytes of templates that are kept.
)

const (
	defaultInterval = time.Minute
	// lookupCache is the capacity in bytes of the cache of revisions, and of the cache of registries.
	lookupCache = 4 << 20
	// A download is kept only for the other templates of the same revision, which ask soon.
	treeCache    = MaxDownload + 8<<20
	treeLifetime = 2 * time.Minute
	// entryCost is about what an entry of a map takes beside its strings.
	entryCost = 128
)

// A limitedReader fails after some bytes, where io.LimitedReader would feign the end.
type limitedReader struct {
	io.Reader
	left int64
	err  error
}

func (l *limitedReader) Read(p []byte) (int, error) {
	if l.left < 0 {
		return 0, l.err
	}
	n, err := l.Reader.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, l.err
	}
	return n, err
}

func limitDownload(r io.Reader) *limitedReader {
	return &limitedReader{Reader: r, left: MaxDownload, err: errDownloadTooLarge}
}
