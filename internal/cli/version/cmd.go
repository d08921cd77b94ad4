// Package version prints the versions of the command, of the install and of Coder.
package version

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
	"github.com/coderplane/coderplane/internal/release"
)

// Cmd prints versions.
type Cmd struct {
	Client bool       `help:"Don't ask a cluster."`
	Output cli.Format `default:"text" enum:"text,yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `With no cluster configured, it leaves the installed version out.

Examples:

  coderplane version
  coderplane version --client -o json`
}

// versions is the result, as YAML and JSON show it.
type versions struct {
	Command string        `json:"command"`
	Coder   coderVersions `json:"coder"`
	// Installed has the version of each package that the cluster runs, by its kind. It is nil if no cluster answered.
	Installed map[string]string `json:"installed,omitempty"`
}

// coderVersions are the versions of Coder that this command knows.
type coderVersions struct {
	Oldest  string `json:"oldest"`
	Newest  string `json:"newest"`
	Default string `json:"default"`
	// Releases have the state of their support on the day AsOf.
	Releases []release.Release `json:"releases"`
	AsOf     string            `json:"asOf"`
}

// Run prints what it knows even if the cluster doesn't answer, and then fails.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	result := versions{
		Command: cli.Version(),
		Coder: coderVersions{
			Oldest:   release.Oldest().Version,
			Newest:   release.Newest().Version,
			Default:  release.Default,
			Releases: release.All(),
			AsOf:     release.AsOf,
		},
	}
	var clusterErr error
	if !c.Client {
		result.Installed, clusterErr = installed(ctx, env)
	}
	if c.Output != cli.Text {
		return errors.Join(env.Print(c.Output, result), clusterErr)
	}
	printText(env.Out, result)
	return clusterErr
}

func printText(out io.Writer, result versions) {
	coder := result.Coder
	fmt.Fprintf(out, "Command:   %s\n", result.Command)
	fmt.Fprintf(out, "Coder:     %s to %s, and %s by default\n", coder.Oldest, coder.Newest, coder.Default)
	fmt.Fprintf(out, "Support:   %s, as of %s\n", supported(), coder.AsOf)
	if result.Installed != nil {
		fmt.Fprintf(out, "Installed: %s\n", cli.Plain(summary(result.Installed)))
	}
}

// supported lists the releases that Coder still maintains.
func supported() string {
	var all []string
	for _, r := range release.All() {
		if r.Support != release.Unsupported {
			all = append(all, fmt.Sprintf("%s (%s)", r.Version, r.State()))
		}
	}
	return strings.Join(all, ", ")
}

// installed returns the version of each package in the cluster by its kind, or nil if no cluster is configured.
func installed(ctx context.Context, env *cli.Env) (map[string]string, error) {
	// The rest of the answer needs no cluster, and shouldn't wait long for one.
	env.RequestTimeout = 10 * time.Second
	kube, err := env.Connect()
	if errors.Is(err, cli.ErrNoCluster) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	byKind := map[string]string{}
	for _, pkg := range xpkg.Packages {
		found, err := xpkg.Installed(ctx, kube, pkg)
		if err != nil {
			return nil, fmt.Errorf("cannot tell the installed version: %w", err)
		}
		for _, o := range found {
			// The reference is empty until Crossplane has pulled the package.
			reference := manifest.String(o, "status", "currentIdentifier")
			if _, tagOrDigest, ok := strings.Cut(reference, "/"+pkg.Repository); ok {
				byKind[pkg.Kind] = strings.TrimLeft(tagOrDigest, ":@")
			}
		}
	}
	return byKind, nil
}

// summary returns the version that all packages have. If they differ, as in the middle of an upgrade, it names each.
func summary(installed map[string]string) string {
	var numbers, withKinds []string
	for _, pkg := range xpkg.Packages {
		version := cmp.Or(installed[pkg.Kind], "none")
		numbers = append(numbers, version)
		withKinds = append(withKinds, pkg.Kind+" "+version)
	}
	if len(slices.Compact(numbers)) == 1 {
		return numbers[0]
	}
	return strings.Join(withKinds, ", ")
}
