//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// standInImage returns an image whose /opt/coder is the program in ./standin.
func standInImage(t testing.TB) string {
	t.Helper()
	image, err := pushStandIn()
	must(t, err)
	return image
}

var pushStandIn = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "standin")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)

	build := exec.Command("sh", "-ec", `go build -buildvcs=false -ldflags '-s -w' -o "$0/opt/coder" ./standin; chmod -R a+rx "$0/opt"; tar -C "$0" -cf "$0/layer.tar" opt`, dir)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build the stand-in: %w: %s", err, out)
	}
	layer, err := tarball.LayerFromFile(filepath.Join(dir, "layer.tar"), tarball.WithCompressedCaching)
	if err != nil {
		return "", err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return "", err
	}
	image, err := mutate.AppendLayers(base, layer)
	if err != nil {
		return "", err
	}
	digest, err := image.Digest()
	if err != nil {
		return "", err
	}
	ref := fmt.Sprintf("%s/standin:build-%.12s", cmp.Or(os.Getenv("E2E_REGISTRY"), os.Getenv("REGISTRY")), digest.Hex)
	return ref, crane.Push(image, ref)
})

// fakeCoder runs codertest behind the Service "fake", with no licence yet. The Secret "fake" has its owner's token.
func (ns *namespace) fakeCoder() (c *coder, url string) {
	ns.t.Helper()
	ns.apply(`
apiVersion: v1
kind: Secret
metadata: {name: fake}
stringData: {token: owner-token}
---
apiVersion: v1
kind: Service
metadata: {name: fake}
spec:
  selector: {app: fake}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Pod
metadata: {name: fake, labels: {app: fake}}
spec:
  containers:
    - name: fake
      image: %q
      command: [/opt/coder, server]
      env: [{name: OWNER_TOKEN, value: owner-token}]
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}`, standInImage(ns.t))
	return ns.coder("fake"), fmt.Sprintf("http://fake.%s.svc", ns.name)
}

// ask returns what a stand-in serves under /standin/, such as env/HOME or proxy-token/eu. Asking for
// "license" gives a fake Coder one.
func (c *coder) ask(path string) (string, error) {
	res, err := c.Request(ctx, http.MethodGet, "/standin/"+path, nil)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET /standin/%s: %s", path, res.Status)
	}
	body, err := io.ReadAll(res.Body)
	return string(body), err
}
