package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// defaultNamespace is for a release whose namespace neither the input nor the user names.
const defaultNamespace = "coder"

const pathNamespace = "metadata.namespace"

// A Result is what takes the place of some releases.
type Result struct {
	// Objects of each release start with its control plane, proxy or provisioner.
	Objects []*manifest.Object
	Notes   Notes
}

// Import returns what takes the place of the releases, in their own namespaces unless one is given.
// Whatever it returns passes the XRDs' rules and the function's, but for the fields that hold a variable of Flux.
func Import(ctx context.Context, releases []Release, namespace string) (*Result, error) {
	result, err := translate(releases, namespace)
	if err != nil {
		return nil, err
	}
	for _, o := range result.Objects {
		if err := validate(ctx, o, &result.Notes); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// translate decodes and converts each release, and gathers the objects and notes of all.
func translate(releases []Release, namespace string) (*Result, error) {
	result := &Result{}
	for _, release := range releases {
		// Among several releases, a message must say which one it is about.
		prefix := ""
		if len(releases) > 1 {
			prefix = release.origin + ": "
		}

		if placeholderIn(release.Namespace) != "" {
			release.Namespace = ""
		}
		if namespace == "" && release.Namespace == "" {
			result.Notes.add(prefix+pathNamespace, msgNamespaceGuessed, defaultNamespace)
		}
		release.Namespace = cmp.Or(namespace, release.Namespace, defaultNamespace)
		objects, notes, err := translateRelease(release)
		if err != nil {
			return nil, fmt.Errorf("%s%w", prefix, err)
		}
		for _, o := range objects {
			if manifest.Find(result.Objects, o) != nil {
				return nil, fmt.Errorf(msgTwoReleases, release.origin, manifest.Name(o), o.GetNamespace())
			}
		}

		result.Objects = append(result.Objects, objects...)
		for _, note := range notes {
			result.Notes = append(result.Notes, Note{Path: prefix + note.Path, Text: note.Text})
		}
	}
	for _, name := range manifest.Variables(result.Objects) {
		result.Notes.add("${"+name+"}", msgNotSubstituted, name)
	}
	return result, nil
}

// translateRelease returns the objects for one release, and all notes on it since it was read.
func translateRelease(release Release) ([]*manifest.Object, Notes, error) {
	notes := slices.Clone(release.notes)
	c, err := newConverter(release, &notes)
	if err != nil {
		return nil, nil, err
	}
	objects, err := c.convert()
	if err != nil {
		return nil, nil, err
	}
	for _, o := range objects {
		c.variables.restore(o.Object)
		notePlaceholders(o, &notes)
	}
	if c.plain {
		// The user has no values, and the Deployment's fields have much the same names.
		for i := range notes {
			notes[i].Path = strings.TrimPrefix(strings.TrimSuffix(notes[i].Path, "UseClusterAccessURL"), "coder.")
		}
	}
	return objects, notes, nil
}
