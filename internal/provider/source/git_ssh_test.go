package source

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os/exec"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/coderplane/coderplane/internal/provider/source/sourcetest"
)

func seededKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32))
}

func publicKey(seed byte) ssh.PublicKey { return must(ssh.NewPublicKey(seededKey(seed).Public())) }

const hostSeed, userSeed, otherSeed = 1, 2, 3

func sshSecret(user byte, knownHosts string) map[string][]byte {
	return map[string][]byte{
		"identity": pem.EncodeToMemory(must(ssh.MarshalPrivateKey(seededKey(user), ""))), "known_hosts": []byte(knownHosts),
	}
}

func serveSSH(t *testing.T, dir string) string {
	config := &ssh.ServerConfig{PublicKeyCallback: func(c ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if c.User() != "git" || !bytes.Equal(key.Marshal(), publicKey(userSeed).Marshal()) {
			return nil, errors.New("denied")
		}
		return nil, nil
	}}
	config.AddHostKey(must(ssh.NewSignerFromKey(seededKey(hostSeed))))
	// A client prefers this kind, which known_hosts lacks.
	config.AddHostKey(must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	serve := func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for c := range channels {
			channel, requests, _ := c.Accept()
			request := <-requests
			_ = request.Reply(true, nil)
			if string(request.Payload[4:]) == "git-upload-pack '/templates.git'" {
				cmd := exec.Command("git", "upload-pack", dir)
				in := must(cmd.StdinPipe())
				go func() { _, _ = io.Copy(in, channel); in.Close() }()
				cmd.Stdout = channel
				_ = cmd.Run()
			}
			channel.Close()
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

func TestGitOverSSH(t *testing.T) {
	g := sourcetest.NewGit(t)
	address := serveSSH(t, g.Dir)
	location, known := "ssh://git@"+address+"/templates.git", knownhosts.Line([]string{address}, publicKey(hostSeed))
	testRefs(t, g, location, sshSecret(userSeed, known))

	locked := func(password string) map[string][]byte {
		key := must(ssh.MarshalPrivateKeyWithPassphrase(seededKey(userSeed), "", []byte("right")))
		return map[string][]byte{"identity": pem.EncodeToMemory(key), "known_hosts": []byte(known), "password": []byte(password)}
	}
	hostKey := " " + string(ssh.MarshalAuthorizedKey(publicKey(hostSeed)))
	for name, c := range map[string]struct {
		secret  map[string][]byte
		suffix  string
		invalid bool
		err     string
	}{
		"a passphrase":       {secret: locked("right\n")},
		"a hashed host":      {secret: sshSecret(userSeed, "# comment\njunk\n"+knownhosts.HashHostname(knownhosts.Normalize(address))+hostKey)},
		"a pattern":          {secret: sshSecret(userSeed, "[127.*]:*"+hostKey)},
		"a wrong passphrase": {secret: locked("hunter2"), invalid: true, err: "passphrase"},
		"no known hosts":     {secret: sshSecret(userSeed, ""), invalid: true, err: "identity and known_hosts"},
		"another host":       {secret: sshSecret(userSeed, "a.test"+hostKey), invalid: true, err: "ssh-keyscan"},
		"a negated host":     {secret: sshSecret(userSeed, "*,![127.*"+hostKey), invalid: true, err: "ssh-keyscan"},
		"a revoked key":      {secret: sshSecret(userSeed, known+"\n@revoked *"+hostKey), invalid: true, err: "ssh-keyscan"},
		"another host key":   {secret: sshSecret(userSeed, knownhosts.Line([]string{address}, publicKey(otherSeed))), err: "cannot trust"},
		"another user":       {secret: sshSecret(otherSeed, known), err: "access is denied"},
		"another repository": {secret: sshSecret(userSeed, known), suffix: "x", err: "cannot find git.url"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := new(Fetcher).Git(t.Context(), Request{Location: location + c.suffix, Secret: c.secret})
			wantError(t, err, c.invalid, c.err)
		})
	}
}
