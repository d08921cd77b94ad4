package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"
)

// openSSH starts a session by running git-upload-pack on the server.
func (r *repository) openSSH(ctx context.Context) (*session, error) {
	address := net.JoinHostPort(r.url.Hostname(), cmp.Or(r.url.Port(), "22"))
	config, err := r.sshConfig(address)
	if err != nil {
		return nil, err
	}
	conn, err := r.dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	// The SSH library takes no context.
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	end := func() {
		stop()
		_ = conn.Close()
	}

	in, out, err := startUploadPack(conn, address, config, r.url.Path)
	if err != nil {
		end()
		return nil, err
	}
	return &session{
		refs: limitDownload(out),
		ask: func(request []byte) (io.Reader, error) {
			_, err := in.Write(request)
			return limitDownload(out), err
		},
		close: func() {
			// Without this empty packet, the server logs that we hung up.
			_, _ = io.WriteString(in, "0000")
			end()
		},
	}, nil
}

func (r *repository) sshConfig(address string) (*ssh.ClientConfig, error) {
	if len(r.secret["identity"]) == 0 || len(r.secret["known_hosts"]) == 0 {
		return nil, errSSHSecret
	}
	signer, err := ssh.ParsePrivateKey(r.secret["identity"])
	if errors.As(err, new(*ssh.PassphraseMissingError)) {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(r.secret["identity"], []byte(secretText(r.secret, "password")))
	}
	if err != nil {
		return nil, errBadIdentity
	}
	keys := knownKeys(r.secret["known_hosts"], address)
	if len(keys) == 0 {
		return nil, errUnknownHost
	}
	return &ssh.ClientConfig{
		User:              cmp.Or(r.url.User.Username(), r.user(), "git"),
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyCallback:   keys.check,
		HostKeyAlgorithms: keys.algorithms(),
	}, nil
}

// startUploadPack signs in, starts the command, and returns its input and output.
func startUploadPack(conn net.Conn, address string, cfg *ssh.ClientConfig, path string) (io.Writer, io.Reader, error) {
	sshConn, channels, requests, err := ssh.NewClientConn(conn, address, cfg)
	if err != nil {
		return nil, nil, explainHandshake(err)
	}
	command, err := ssh.NewClient(sshConn, channels, requests).NewSession()
	if err != nil {
		return nil, nil, err
	}
	in, err := command.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	// As for Git, ssh://host/~user/repo is in that user's home.
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	quoted := "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	return in, out, command.Start("git-upload-pack " + quoted)
}

// explainHandshake recognizes two failures for which the SSH library has only a text.
func explainHandshake(err error) error {
	switch {
	case strings.Contains(err.Error(), "unable to authenticate"):
		return errDenied
	case strings.Contains(err.Error(), "no common algorithm for host key"):
		return errHostKey
	}
	return err
}
