// Command render is `coderplane render` with Crossplane's own CLI and reconciler as its engine.
// `make render ENGINE=crossplane` runs it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/coderplane/coderplane/hack/crossplane"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/render"
)

type command struct {
	Render render.Cmd `embed:""`
	CLI    string     `env:"CROSSPLANE_CLI"  help:"Path of Crossplane's CLI."  required:""`
	Core   string     `env:"CROSSPLANE_CORE" help:"Path of Crossplane's core." required:""`
}

func main() {
	var c command
	kong.Parse(&c)

	env := &cli.Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	if err := c.run(env); err != nil {
		env.Progress("error: %v", err)
		os.Exit(1)
	}
}

func (c *command) run(env *cli.Env) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	session, err := crossplane.NewSession(c.CLI, c.Core)
	if err != nil {
		return err
	}
	defer session.Close()
	return c.Render.Run(ctx, env, session)
}
