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
	end := func() { stop(); _ = conn.Close() }

	in, out, err := startUploadPack(conn, address, config, r.url.Path)
	if err != nil {
		end()
		return nil, err
	}
	return &session{
		refs: &limitedReader{out, MaxDownload, errDownloadTooLarge},
		ask: func(request []byte) (io.Reader, error) {
			_, err := in.Write(request)
			return &limitedReader{out, MaxDownload, errDownloadTooLarge}, err
		},
		close: func() {
			_, _ = io.WriteString(in, "0000") // Or the server logs that we hung up.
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

func startUploadPack(conn net.Conn, address string, cfg *ssh.ClientConfig, path string) (io.Writer, io.Reader, error) {
	c, channels, requests, err := ssh.NewClientConn(conn, address, cfg)
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "unable to authenticate"):
		return nil, nil, errDenied
	case strings.Contains(err.Error(), "no common algorithm for host key"):
		return nil, nil, errHostKey
	default:
		return nil, nil, err
	}
	s, err := ssh.NewClient(c, channels, requests).NewSession()
	if err != nil {
		return nil, nil, err
	}
	in, inErr := s.StdinPipe()
	out, outErr := s.StdoutPipe()
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	command := "git-upload-pack '" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	return in, out, errors.Join(inErr, outErr, s.Start(command))
}
