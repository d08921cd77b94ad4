// Command import prints the composites that equal the values of Coder's Helm chart.
// `make import` runs it; docs/helm.md describes its variables.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/coderplane/coderplane/internal/tool/helm"
	"github.com/coderplane/coderplane/internal/tool/manifest"
)

func main() {
	if err := run(context.Background(), os.Getenv("VALUES"), os.Getenv("NAMESPACE"), os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, file, namespace string, stdout, stderr io.Writer) error {
	if file == "" {
		return errors.New("VALUES is empty: name a file of Helm values or a Flux HelmRelease, " +
			"as in `make import VALUES=values.yaml`")
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("cannot read VALUES: %w", err)
	}
	res, err := helm.Import(ctx, content, namespace)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", file, err)
	}
	out, err := manifest.Marshal(res.Objects...)
	if err != nil {
		return err
	}
	for _, n := range res.Notes {
		fmt.Fprintf(stderr, "warning: %s: %s.\n", n.Path, n.Text)
	}
	_, err = stdout.Write(out)
	return err
}
