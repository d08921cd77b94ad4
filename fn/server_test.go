package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

func TestMutualTLS(t *testing.T) {
	c, dir := &cluster{t: t}, t.TempDir()
	cert, key := keyPair("function")
	for name, content := range map[string]string{"tls.crt": cert, "tls.key": key, "ca.crt": cert} {
		c.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	c.must(err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)

	socket := filepath.Join(dir, "s")
	ctx, stopped := context.WithCancelCause(t.Context())
	go func() {
		stopped((&cli{Network: "unix", Address: socket, TLSCertsDir: dir, MaxRecvMessageSize: 1}).Run())
	}()
	call := func(creds credentials.TransportCredentials, wait bool) error {
		conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(creds), grpc.WithAuthority("function"))
		c.must(err)
		defer conn.Close()
		_, err = fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(ctx, &fnv1.RunFunctionRequest{}, grpc.WaitForReady(wait))
		return err
	}

	if err := call(credentials.NewTLS(&tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}), true); err != nil {
		t.Fatalf("a client with a certificate should be served: %v, %v", err, context.Cause(ctx))
	}
	if call(credentials.NewTLS(&tls.Config{RootCAs: roots}), false) == nil || call(insecure.NewCredentials(), false) == nil {
		t.Error("a client without a certificate should be refused")
	}
	if (&cli{Network: "unix", Address: socket + "2"}).Run() == nil {
		t.Error("the function should not start with neither certificates nor --insecure")
	}
}
