package templatetest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A folder is a template as the provider would pack it from a commit of the same files.
type folder struct {
	name      string // The last part of its path.
	path      string // From the top of its source, with slashes.
	files     templatefiles.Files
	variables map[string]string // From its tfvars files.
}

// fillIn names the parts of the source that the packer's messages leave open.
var fillIn = strings.NewReplacer("{source}.path", "FOLDER", "{location}", "the repository")

func readFolder(ctx context.Context, given string) (*folder, error) {
	dir, err := realPath(given)
	if err != nil {
		return nil, fmt.Errorf(msgNoFolder, given, err)
	}
	top := topOf(dir)
	relative, err := filepath.Rel(top, dir)
	if err != nil {
		return nil, fmt.Errorf(msgNoFolder, given, err)
	}

	local := &folder{name: filepath.Base(dir), path: filepath.ToSlash(relative)}
	local.files, local.variables, err = templatefiles.Pack(ctx, disk{top: top}, local.path)
	if err != nil {
		return nil, errors.New(fillIn.Replace(err.Error()))
	}
	return local, nil
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// topOf returns the folder that no link or module of a template may leave, or a pull request could send any file of the
// machine. That is the template's Git repository, else the working directory if that holds it, else its own folder.
func topOf(dir string) string {
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return above
		}
	}
	working, err := realPath(".")
	if err == nil && strings.HasPrefix(dir, working+string(filepath.Separator)) {
		return working
	}
	return dir
}

// A disk is the tree of files below a folder.
type disk struct{ top string }

func (d disk) Root() *templatefiles.Node {
	return &templatefiles.Node{Kind: templatefiles.Folder, Path: d.top}
}

func (disk) List(_ context.Context, dir *templatefiles.Node) (map[string]*templatefiles.Node, error) {
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		return nil, err
	}
	children := map[string]*templatefiles.Node{}
	for _, entry := range entries {
		// No commit holds this, and in CI it holds the token of the checkout.
		if entry.Name() == ".git" {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		children[entry.Name()] = &templatefiles.Node{Kind: kindOf(info.Mode()), Path: filepath.Join(dir.Path, entry.Name())}
	}
	return children, nil
}

func (disk) Read(_ context.Context, node *templatefiles.Node) ([]byte, error) {
	if node.Kind == templatefiles.Link {
		target, err := os.Readlink(node.Path)
		return []byte(filepath.ToSlash(target)), err
	}
	info, err := os.Stat(node.Path)
	if err != nil {
		return nil, err
	}
	if info.Size() > templatefiles.MaxContent {
		return nil, templatefiles.ErrAbsent
	}
	return os.ReadFile(node.Path)
}

func kindOf(mode fs.FileMode) templatefiles.Kind {
	switch {
	case mode.IsDir():
		return templatefiles.Folder
	case mode&fs.ModeSymlink != 0:
		return templatefiles.Link
	case !mode.IsRegular():
		return templatefiles.Special
	case mode&0o100 != 0:
		return templatefiles.Executable
	}
	return templatefiles.Regular
}
