package source

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantError checks an error's kind, and that its text has a phrase. An empty phrase means no error.
func wantError(t *testing.T, err error, isInvalid bool, phrase string) {
	t.Helper()
	if phrase == "" && err == nil {
		return
	}
	if phrase == "" || err == nil || !strings.Contains(err.Error(), phrase) || errors.As(err, new(*templatefiles.InvalidError)) != isInvalid {
		t.Fatalf("got the error %#v, want one with %q (invalid: %t)", err, phrase, isInvalid)
	}
	for _, leak := range []string{"reply body", "127.0.0.1", "sourcetest-password", "hunter2", "{s", "{l"} {
		if strings.Contains(err.Error(), leak) {
			t.Fatalf("the error shows %q: %v", leak, err)
		}
	}
}

// archive takes "-> x" for a symbolic link, "=> x" for a hard one, and "#!" for an executable.
func archive(files map[string]string) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		h := &tar.Header{Name: name, Mode: 0o600, Size: int64(len(content))}
		switch {
		case strings.HasPrefix(content, "-> "):
			h, content = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: content[3:]}, ""
		case strings.HasPrefix(content, "=> "):
			h, content = &tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: content[3:]}, ""
		case strings.HasPrefix(content, "#!"):
			h.Mode = 0o700
		}
		must(0, w.WriteHeader(h))
		must(io.WriteString(w, content))
	}
	must(0, w.Close())
	return b.Bytes()
}

// texts also checks each file's mode, by the rule of archive.
func texts(t *testing.T, files templatefiles.Files) map[string]string {
	t.Helper()
	out := map[string]string{}
	for name, file := range files {
		out[name] = string(file.Data)
		if script := strings.HasPrefix(out[name], "#!"); script && file.Mode != 0o755 || !script && file.Mode != 0o644 {
			t.Errorf("%s has the mode %o", name, file.Mode)
		}
	}
	return out
}

func serveTLS(t *testing.T, h http.HandlerFunc) (host string, secret map[string][]byte) {
	s := httptest.NewUnstartedServer(h)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
	return s.Listener.Addr().String(), map[string][]byte{"ca.crt": ca}
}

func clocked() (f *Fetcher, pass func(time.Duration)) {
	var now atomic.Int64
	return &Fetcher{Now: func() time.Time { return time.Unix(0, now.Load()) }}, func(d time.Duration) { now.Add(int64(d)) }
}
