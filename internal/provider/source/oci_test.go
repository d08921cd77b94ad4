package source

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/zstd"
)

type testRegistry struct{ http.Handler }

func newRegistry() testRegistry {
	return testRegistry{registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
}

// RoundTrip lets a test push without a connection.
func (r testRegistry) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if req.Body == nil {
		req.Body = http.NoBody
	}
	w := httptest.NewRecorder()
	r.ServeHTTP(w, req)
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

func (r testRegistry) put(ref string, what remote.Taggable) {
	must(0, remote.Push(must(name.ParseReference("registry.test/"+ref)), what, remote.WithTransport(r)))
}

func (r testRegistry) push(ref string, layers ...v1.Layer) v1.Image {
	img := must(mutate.AppendLayers(mutate.MediaType(empty.Image, types.OCIManifestSchema1), layers...))
	img = mutate.Annotations(img, text{"org.opencontainers.image.revision": "main@sha1:abc"}).(v1.Image)
	r.put(ref, img)
	return img
}

// layer is as flux push artifact makes it.
func layer(files text) v1.Layer {
	var b bytes.Buffer
	w := must(gzip.NewWriterLevel(&b, gzip.BestSpeed))
	must(w.Write(archive(files)))
	must(0, w.Close())
	return static.NewLayer(b.Bytes(), "application/vnd.cncf.flux.content.v1.tar+gzip")
}

func TestOCIFlattensLayers(t *testing.T) {
	r := newRegistry()
	img := r.push("tt:image",
		layer(text{"./t/main.tf": "#old", "t/gone": "", "t/d/gone": "", "t/run": "#!", "t/was/folder": ""}),
		static.NewLayer(archive(text{"/t/main.tf": "#new", "t/.wh.gone": "", "t/was": "file"}), types.OCIUncompressedLayer),
		static.NewLayer(must(zstd.NewWriter(nil)).EncodeAll(archive(text{"t/d/-first": "", "t/d/.wh..wh..opq": ""}), nil), types.OCILayerZStd))
	r.put("tt:index", mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: img}))
	server := httptest.NewServer(r)
	defer server.Close()
	for _, ref := range []string{":image", ":index", "@" + must(img.Digest()).String()} {
		got := must(new(Fetcher).OCI(t.Context(), Request{Location: "oci://" + server.Listener.Addr().String() + "/tt" + ref, Path: "t"}))
		want := text{"main.tf": "#new", "run": "#!", "was": "file", "d/-first": ""}
		if diff := cmp.Diff([]any{want, "main@sha1:abc"}, []any{texts(t, got.Files), got.Subject}); diff != "" {
			t.Errorf("%s: %s", ref, diff)
		}
	}
	_, err := new(Fetcher).OCI(t.Context(), Request{Location: server.Listener.Addr().String() + "/tt:image", Secret: map[string][]byte{dockerConfigKey: []byte("{}")}})
	wantError(t, err, false, "plain HTTP")
}

func TestOCIAsksOnceInAnInterval(t *testing.T) {
	r := newRegistry()
	first := must(r.push("team/tt:1", layer(text{"a/main.tf": "", "b/main.tf": ""})).Digest()).String()
	var requests atomic.Int64
	host, anonymous := serveTLS(t, func(w http.ResponseWriter, req *http.Request) {
		requests.Add(1)
		switch _, password, _ := req.BasicAuth(); {
		case req.URL.Path == "/token" && password == "hunter2":
			fmt.Fprint(w, `{"token": "good"}`)
		case req.Header.Get("Authorization") == "Bearer good":
			r.ServeHTTP(w, req)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+req.Host+`/token"`)
			http.Error(w, "reply body", http.StatusUnauthorized)
		}
	})
	secret := maps.Clone(anonymous)
	secret[dockerConfigKey] = fmt.Appendf(nil, `{"auths": {"%s": {"username": "u", "password": "wrong"}, "https://%[1]s/team": {"auth": "dTpodW50ZXIy"}}}`, host)
	f, pass := clocked()
	get := func(ref, path string, want int64) string {
		t.Helper()
		s := must(f.OCI(t.Context(), Request{Location: host + "/team/tt" + ref, Path: path, Secret: secret}))
		if got := requests.Swap(0); got != want {
			t.Errorf("%s %s: got %d requests, want %d", ref, path, got, want)
		}
		return s.Revision
	}
	get(":1", "a", 5) // Handshake, token, HEAD, manifest and layer.
	get(":1", "b", 0)
	pass(time.Minute)
	get("@"+first, "a", 0)
	get(":1", "a", 1)
	second := must(r.push("team/tt:1", layer(text{"a/main.tf": "#"})).Digest()).String()
	pass(time.Minute)
	if got := get(":1", "a", 3); got != second {
		t.Errorf("got %s, want %s", got, second)
	}
	_, err := f.OCI(t.Context(), Request{Location: host + "/team/tt@" + first, Path: "a", Secret: anonymous})
	wantError(t, err, false, "oci.pullSecretRef")
}

func TestOCIFailures(t *testing.T) {
	r := newRegistry()
	r.push("tt:raw", static.NewLayer([]byte("reply body"), types.OCIUncompressedLayer))
	r.push("tt:other", static.NewLayer([]byte("{}"), "application/json"))
	r.push("changed:1", static.NewLayer(archive(text{"main.tf": "#a"}), types.OCIUncompressedLayer))
	host, secret := serveTLS(t, func(w http.ResponseWriter, req *http.Request) {
		switch {
		case strings.Contains(req.URL.Path, "/moved/"):
			http.Redirect(w, req, "/v2/tt/manifests/raw", http.StatusFound)
		case strings.Contains(req.URL.Path, "/changed/blobs/"):
			must(w.Write(archive(text{"main.tf": "#b"})))
		default:
			r.ServeHTTP(w, req)
		}
	})
	f := &Fetcher{dial: fakeDial(t)}
	for location, phrase := range (text{
		host + "/tt:nope": "push it", host + "/tt:raw": "tar archives", host + "/tt:other": "tar archives", host + "/moved:1": "redirect",
		"ubuntu": "write it as", "https://a.test/tt": "write it as", "a.test/a/../t": "write it as", "u:hunter2@a.test/tt": "write it as",
	}) {
		_, err := f.OCI(t.Context(), Request{Location: location, Secret: secret})
		wantError(t, err, true, phrase)
	}
	_, err := f.OCI(t.Context(), Request{Location: host + "/changed:1", Secret: secret})
	wantError(t, err, false, "cannot understand")
	_, err = f.OCI(t.Context(), Request{Location: host + "/tt:raw"})
	wantError(t, err, false, "ca.crt")
	_, err = f.OCI(t.Context(), Request{Location: host + "/tt:raw", Secret: map[string][]byte{dockerConfigKey: []byte("hunter2")}})
	wantError(t, err, true, "docker-registry")
}
