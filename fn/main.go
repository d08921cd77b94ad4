// Command fn is coderplane's composition function.
package main

import (
	"github.com/alecthomas/kong"
	sdk "github.com/crossplane/function-sdk-go"

	"github.com/coderplane/coderplane/internal/function"
)

type cli struct {
	Debug          bool   `help:"Log each request." short:"d"`
	Network        string `default:"tcp" help:"Network to listen on."`
	Address        string `default:":9443" help:"Address to serve gRPC on."`
	MetricsAddress string `default:":8080" help:"Address to serve metrics on. Empty turns them off."`
	TLSCertsDir    string `env:"TLS_SERVER_CERTS_DIR" help:"Folder with tls.crt, tls.key, and the ca.crt that signs clients."`
	Insecure       bool   `help:"Serve without mTLS, for local use."`
	// A request holds every observed object and Secret whole, so gRPC's default of 4 is too little.
	MaxRecvMessageSize int `default:"32" help:"Largest request, in MiB."`
}

func (c *cli) Run() error {
	log, err := sdk.NewLogger(c.Debug)
	if err != nil {
		return err
	}
	return sdk.Serve(function.New(log),
		sdk.Listen(c.Network, c.Address),
		sdk.MTLSCertificates(c.TLSCertsDir),
		sdk.Insecure(c.Insecure),
		sdk.WithMetricsServer(c.MetricsAddress),
		sdk.MaxRecvMessageSize(c.MaxRecvMessageSize<<20))
}

func main() {
	ctx := kong.Parse(&cli{}, kong.Description("A Crossplane composition function that runs Coder."))
	ctx.FatalIfErrorf(ctx.Run())
}
