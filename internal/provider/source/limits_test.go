package source

import (
	"archive/tar"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/zstd"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A rawPack is written by hand, since git would take long to make the large ones and refuses the bad ones.
type rawPack struct {
	body  bytes.Buffer
	count uint32
	zlib  *zlib.Writer
}

func (p *rawPack) add(kind plumbing.ObjectType, size int, base, data []byte) plumbing.Hash {
	p.count++
	p.body.Write(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(size&15)}, uint64(size>>4)))
	p.body.Write(base)
	if p.zlib == nil {
		p.zlib = must(zlib.NewWriterLevel(nil, zlib.BestSpeed))
	}
	p.zlib.Reset(&p.body)
	must(p.zlib.Write(data))
	must(0, p.zlib.Close())
	return plumbing.ComputeHash(kind, data)
}

func (p *rawPack) object(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	return p.add(kind, len(data), nil, data)
}

// serve adds a commit with a main.tf, and returns a Git server for it.
func (p *rawPack) serve(mainTF string) http.HandlerFunc {
	blob := p.object(plumbing.BlobObject, []byte(mainTF))
	tree := p.object(plumbing.TreeObject, append([]byte("100644 main.tf\x00"), blob[:]...))
	commit := p.object(plumbing.CommitObject, fmt.Appendf(nil, "tree %s\nauthor a <a> 0 +0000\ncommitter a <a> 0 +0000\n\nm\n", tree))
	data := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), p.count), p.body.Bytes()...)
	sum := sha1.Sum(data)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprintf(w, "001e# service=git-upload-pack\n00000033%s HEAD\x00\n0000", commit)
			return
		}
		_, _ = io.Copy(w, io.MultiReader(strings.NewReader("0008NAK\n"), bytes.NewReader(data), bytes.NewReader(sum[:])))
	}
}

// monorepo has files of 8 KiB that don't compress.
func monorepo(size int) *rawPack {
	p, random, data := &rawPack{}, rand.NewChaCha8([32]byte{}), make([]byte, 8<<10)
	for range size / len(data) {
		must(random.Read(data))
		p.object(plumbing.BlobObject, data)
	}
	return p
}

// deltas adds deltas that each repeat a base of 64 KiB.
func deltas(count, size int) *rawPack {
	p := &rawPack{}
	base := p.object(plumbing.BlobObject, make([]byte, 64<<10))
	delta := binary.AppendUvarint(binary.AppendUvarint(nil, 64<<10), uint64(size))
	delta = append(delta, bytes.Repeat([]byte{0x80}, size>>16)...)
	for range count {
		p.add(plumbing.REFDeltaObject, len(delta), base[:], delta)
	}
	return p
}

// zeros is a layer with files of zeros.
func zeros(count int, size int64) []byte {
	var b bytes.Buffer
	z := must(zstd.NewWriter(&b, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	w, block := tar.NewWriter(z), make([]byte, 1<<20)
	for i := range count {
		must(0, w.WriteHeader(&tar.Header{Name: fmt.Sprint(i), Size: size}))
		for range size >> 20 {
			must(w.Write(block))
		}
	}
	must(0, w.Close())
	must(0, z.Close())
	return b.Bytes()
}

type limitCase struct {
	Request
	Err string
}

const (
	limitCasesVariable = "SOURCE_TEST_LIMIT_CASES"
	memoryCap          = 256 << 20
)

// The servers run here and the Fetcher in a child, so that the peak is the Fetcher's alone.
func TestLimitsHoldUnderAMemoryCap(t *testing.T) {
	if cases := os.Getenv(limitCasesVariable); cases != "" {
		fetchAllAtOnce(t, cases)
		return
	}
	var cases []limitCase
	git := func(p *rawPack, mainTF, err string, locations ...string) {
		host, secret := serveTLS(t, p.serve(mainTF))
		for _, location := range append(locations, "/r") {
			cases = append(cases, limitCase{Request{Location: "https://" + host + location, Secret: secret}, err})
		}
	}
	git(monorepo(MaxDownload-1<<20), "", "", "/a", "/b", "/c")
	git(monorepo(MaxDownload), "", "larger than 48 MiB")
	git(deltas(1, 1<<30), "", "more than 512 MiB")
	git(deltas(100, maxObject), "", "more than 512 MiB")
	git(deltas(1, 400<<20), "", "")
	git(deltas(3, maxObject), "", "")
	git(&rawPack{count: MaxEntries}, "", "200000 entries")
	git(&rawPack{}, "a=["+strings.Repeat("1,", templatefiles.MaxTokens/2-10)+"]", "")
	git(&rawPack{}, strings.Repeat("[", templatefiles.MaxContent), "too deeply")
	claims := &rawPack{}
	claims.add(plumbing.BlobObject, 1<<40, nil, nil)
	git(claims, "", "more than 512 MiB")

	r := newRegistry()
	host, secret := serveTLS(t, r.ServeHTTP)
	for i, c := range []struct {
		layer []byte
		err   string
	}{
		{zeros(1, MaxUnpacked), "more than 512 MiB"},
		{zeros(17, templatefiles.MaxContent), "more than 48 MiB"},
		{zeros(MaxEntries+1, 0), "200000 entries"},
		{archive(text{"large": strings.Repeat("a", MaxDownload)}), "larger than 48 MiB"},
	} {
		r.push(fmt.Sprint("tt:", i), static.NewLayer(c.layer, types.OCILayerZStd))
		cases = append(cases, limitCase{Request{Location: fmt.Sprint(host, "/tt:", i), Secret: secret}, c.err})
	}

	child := exec.Command(must(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GOMEMLIMIT=192MiB", limitCasesVariable+"="+string(must(json.Marshal(cases))))
	out, err := child.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

func fetchAllAtOnce(t *testing.T, encoded string) {
	var cases []limitCase
	must(0, json.Unmarshal([]byte(encoded), &cases))
	f, errs := &Fetcher{}, make([]error, len(cases))
	// More callers than downloads, but so few that none waits out its time on a slow machine.
	turns := make(chan struct{}, 2*MaxDownloads)
	var wg sync.WaitGroup
	for i, c := range cases {
		fetch := f.OCI
		if strings.HasPrefix(c.Location, "https:") {
			fetch = f.Git
		}
		turns <- struct{}{}
		wg.Go(func() { _, errs[i] = fetch(t.Context(), c.Request); <-turns })
	}
	wg.Wait()
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) { wantError(t, errs[i], true, c.Err) })
	}
	peak := peakMemory()
	if t.Logf("peak: %d MiB", peak>>20); peak > memoryCap {
		t.Errorf("the peak is above %d MiB", memoryCap>>20)
	}
}

// peakMemory is the most that was resident, or outside Linux all that Go ever mapped, which is more.
func peakMemory() uint64 {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
		return must(strconv.ParseUint(strings.Fields(rest)[0], 10, 64)) << 10
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Sys
}
