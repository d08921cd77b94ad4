package xpkg

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	msgNoFiles      = "cannot find %s: pass the folder that has the .xpkg files of release %s as --packages"
	msgOtherVersion = "%s is of version %q, and this command installs %s: " +
		"use the command and the packages of one release"
	msgDamaged = "cannot read %s: download it again: %w"
)

// Load returns the images of a package. One with a program has an image for each architecture, which come from a
// folder. The Configuration names the other packages by their registry, so it can only be built now.
func Load(dir string, pkg Package, release Release) ([]v1.Image, error) {
	if !pkg.HasProgram() {
		image, err := Build(pkg, release, empty.Image)
		return []v1.Image{image}, err
	}
	files := Files(dir, pkg)
	if len(files) == 0 {
		return nil, fmt.Errorf(msgNoFiles, File(dir, pkg, "*"), release.Version)
	}
	var images []v1.Image
	for _, file := range files {
		image, err := loadFile(file, release.Version)
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	return images, nil
}

// Files returns the paths of the files that a folder has of a package, for whichever architectures.
func Files(dir string, pkg Package) []string {
	// The folder is kept out of the pattern, since its name may hold * or [. The rest is ours, and so is valid.
	names, _ := fs.Glob(os.DirFS(dir), File("", pkg, "*"))
	var files []string
	for _, name := range names {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

// loadFile returns the image in an .xpkg file, if it is of that version.
func loadFile(file, version string) (v1.Image, error) {
	image, err := tarball.ImageFromPath(file, nil)
	if err != nil {
		return nil, fmt.Errorf(msgDamaged, file, err)
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, fmt.Errorf(msgDamaged, file, err)
	}
	if found := config.Config.Labels[AnnotationVersion]; found != version {
		return nil, fmt.Errorf(msgOtherVersion, file, found, version)
	}
	return image, nil
}
