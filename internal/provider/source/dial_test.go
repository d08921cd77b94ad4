package source

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"
)

// fakeDial connects to loopback alone. For metadata.test it only asks the real guard about a link-local address.
func fakeDial(t *testing.T) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		err := errors.New("not dialled")
		switch host, _, _ := net.SplitHostPort(address); host {
		case "127.0.0.1":
			return dialer.DialContext(ctx, network, address)
		case "metadata.test":
			err = errors.Join(err, dialer.Control(network, "169.254.169.254:443", nil))
		default:
			t.Errorf("asked to dial %s", address)
		}
		return nil, &net.OpError{Op: "dial", Err: err}
	}
}

func TestRefuseLinkLocal(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.169.254": true, "169.254.0.1": true, "[fe80::1]": true, "[fe80::1%eth0]": true, "[::ffff:169.254.169.254]": true,
		"[fd00:ec2::254]": true, "[fd00:ec2::254%eth0]": true, "[64:ff9b::a9fe:a9fe]": true,
		"127.0.0.1": false, "[::1]": false, "10.0.0.1": false, "[fd00::1]": false, "192.0.2.1": false,
	} {
		if err := dialer.Control("tcp", address+":443", nil); (err != nil) != refused {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestEveryPathIsGuarded(t *testing.T) {
	f := &Fetcher{dial: fakeDial(t)}
	secret := sshSecret(userSeed, knownhosts.Line([]string{"metadata.test"}, publicKey(hostSeed)))
	for _, location := range []string{"https://metadata.test/r", "ssh://git@metadata.test/r", "git@metadata.test:r"} {
		_, err := f.Git(t.Context(), Request{Location: location, Secret: secret})
		wantError(t, err, true, "link-local")
	}

	realm, secret := serveTLS(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="https://metadata.test/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	r := newRegistry()
	r.push("tt:1", layer(text{"main.tf": ""}))
	blobs, _ := serveTLS(t, func(w http.ResponseWriter, req *http.Request) {
		if strings.Contains(req.URL.Path, "/blobs/") {
			http.Redirect(w, req, "https://metadata.test/blob", http.StatusFound)
			return
		}
		r.ServeHTTP(w, req)
	})
	for _, host := range []string{"metadata.test", realm, blobs} {
		_, err := f.OCI(t.Context(), Request{Location: host + "/tt:1", Secret: secret})
		wantError(t, err, true, "link-local")
	}
}
