package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

const msgNoFolder = "cannot find the folder of this command: pass --packages: %w"

// push loads all packages before it pushes any, so that a missing file doesn't leave half a release in the registry.
// It returns what it has pushed, as SOURCE@DIGEST.
func (c *PushCmd) push(ctx context.Context, env *cli.Env, release xpkg.Release) ([]string, error) {
	dir, err := c.folder()
	if err != nil {
		return nil, err
	}
	imagesByKind := map[string][]v1.Image{}
	for _, pkg := range xpkg.Packages {
		images, err := xpkg.Load(dir, pkg, release)
		if err != nil {
			return nil, err
		}
		imagesByKind[pkg.Kind] = images
	}
	var pushed []string
	for _, pkg := range xpkg.Packages {
		env.Progress("Pushing %s.", release.Reference(pkg))
		digest, err := xpkg.Push(ctx, pkg, release, imagesByKind[pkg.Kind])
		if err != nil {
			return pushed, err
		}
		pushed = append(pushed, release.Source(pkg)+"@"+digest.String())
	}
	return pushed, nil
}

// folder returns where the .xpkg files are. The archive of a release has them beside the command.
func (c *PushCmd) folder() (string, error) {
	if c.Packages != "" {
		return c.Packages, nil
	}
	executable, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf(msgNoFolder, err)
	}
	// What is on the PATH may be a link into the unpacked archive.
	executable, err = filepath.EvalSymlinks(executable)
	if err != nil {
		return "", fmt.Errorf(msgNoFolder, err)
	}
	return filepath.Join(filepath.Dir(executable), "packages"), nil
}
