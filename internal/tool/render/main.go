// Command render prints what Crossplane composes from a manifest, with no cluster and no Docker.
// `make render` runs it in the root of the checkout; docs/render.md describes its variables.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/coderplane/coderplane/internal/tool/crossplane"
	"github.com/coderplane/coderplane/internal/tool/manifest"
)

type options struct {
	xr, composition, observed, required string
	cli, core                           string
	converged                           bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func readOptions() (options, error) {
	o := options{
		xr:          os.Getenv("XR"),
		composition: os.Getenv("COMPOSITION"),
		observed:    os.Getenv("OBSERVED"),
		required:    os.Getenv("REQUIRED"),
		cli:         os.Getenv("CROSSPLANE_CLI"),
		core:        os.Getenv("CROSSPLANE_CORE"),
	}
	if o.cli == "" || o.core == "" {
		return o, errors.New(msgNoTools)
	}
	if o.xr == "" {
		return o, errors.New(msgNoXR)
	}
	if value := os.Getenv("CONVERGED"); value != "" {
		var err error
		if o.converged, err = strconv.ParseBool(value); err != nil {
			return o, fmt.Errorf("CONVERGED is %q: use 1 or 0", value)
		}
	}
	return o, nil
}

func run(ctx context.Context, stdout, stderr io.Writer) error {
	o, err := readOptions()
	if err != nil {
		return err
	}
	in, err := readInput(ctx, o)
	if err != nil {
		return err
	}
	compositions, err := readCatalog(o.composition, in.required)
	if err != nil {
		return err
	}

	session, err := crossplane.NewSession(o.cli, o.core)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := serveFunction(ctx, session, stderr); err != nil {
		return err
	}

	r := &renderer{options: o, input: in, catalog: compositions, session: session}
	results, err := r.all(ctx)
	if err != nil {
		return err
	}

	// Nothing is printed unless all rendered, so that a pipe never carries half of the objects.
	var objects []*manifest.Object
	for i, res := range results {
		for _, warning := range res.Warnings {
			fmt.Fprintf(stderr, "warning: %s: %s\n", manifest.Name(in.subjects[i].Object), warning)
		}
		objects = append(objects, res.Objects()...)
	}
	out, err := manifest.Marshal(objects...)
	if err != nil {
		return err
	}
	_, err = stdout.Write(out)
	return err
}
