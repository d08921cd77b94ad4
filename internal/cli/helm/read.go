package helm

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

// Read returns the releases of Coder that some files describe together. It fails if there is none.
func Read(files ...File) ([]Release, error) {
	in, err := parseInput(files)
	if err != nil {
		return nil, err
	}
	releases, err := in.releases()
	if err != nil {
		return nil, err
	}
	if len(releases) == 0 {
		return nil, in.errNoRelease()
	}

	// The notes on the whole input go with its first release, so that they are printed once.
	for _, f := range in.unusedValues() {
		releases[0].notes.add(f.Path, msgFileUnused)
	}
	for _, f := range in.unreadable() {
		releases[0].notes.add(f.Path, msgFileSkipped, f.err)
	}
	for i := range releases {
		if releases[i].beside == nil {
			releases[i].beside = in.objects
		}
	}
	return releases, nil
}

// releases takes what says the most: an object that installs a chart, or else values alone, or else a Deployment.
func (in *input) releases() ([]Release, error) {
	releases, err := in.readInstalls()
	if err != nil {
		return nil, err
	}
	// Only now is it known which files nothing names by their path. Those may stand in for files that were missing.
	in.spare = in.unusedValues()
	if len(in.spare) > 0 {
		releases, err = in.readInstalls()
	}
	if err != nil || len(releases) > 0 {
		return releases, err
	}
	if files := in.unusedValues(); len(files) > 0 {
		return in.readValues(files)
	}
	return in.readDeployments()
}

// readInstalls returns the releases that Flux, Argo CD or Kustomize installs.
func (in *input) readInstalls() ([]Release, error) {
	var all []Release
	for _, o := range in.objects {
		releases, err := in.readObject(o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.Name(o), err)
		}
		if len(releases) == 0 {
			continue
		}
		if isEncrypted(o.Object) {
			return nil, fmt.Errorf(msgEncrypted, manifest.Name(o))
		}
		if err := in.refusePatched(o); err != nil {
			return nil, err
		}
		for _, release := range releases {
			release.beside = in.objectsNear(in.fileOf[o])
			all = append(all, release.unwrap()...)
		}
	}
	for _, k := range in.kustomizations {
		releases, err := k.releases(in)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.file.Path, err)
		}
		all = append(all, releases...)
	}
	return all, nil
}

// readObject returns the releases of Coder that one object describes. It may refer to the rest of the input.
func (in *input) readObject(o *manifest.Object) ([]Release, error) {
	switch o.GroupVersionKind().GroupKind().String() {
	case "HelmRelease.helm.toolkit.fluxcd.io":
		return readFlux(o, in)
	case "Application.argoproj.io":
		return readArgo(o, in)
	case "ApplicationSet.argoproj.io":
		return readApplicationSet(o, in)
	default:
		return nil, nil
	}
}

// readValues merges values files in their order, as `helm -f` does. They say nothing of a chart or a namespace.
func (in *input) readValues(files []*file) ([]Release, error) {
	if slices.ContainsFunc(files, (*file).named) {
		files = slices.DeleteFunc(files, func(f *file) bool { return !f.named() })
	} else if len(files) > 1 {
		return nil, fmt.Errorf(msgWhichValues, prose.List(pathsOf(files)))
	}

	release := Release{wrapper: in.chartIn(files[0].folder())}
	var forServer, forProvisioner []*file
	for _, f := range files {
		values, err := f.values()
		if err != nil {
			return nil, err
		}
		if len(f.documents) > 1 {
			release.notes.add("---", msgDocumentsMerged, len(f.documents))
		}
		if guessChart(values) == ChartProvisioner {
			forProvisioner = append(forProvisioner, f)
		} else if surelyServes(values) {
			forServer = append(forServer, f)
		}
		release.Values = merge(release.Values, values)
	}
	if len(forServer) > 0 && len(forProvisioner) > 0 {
		return nil, fmt.Errorf(msgTwoCharts, forServer[0].Path, forProvisioner[0].Path)
	}
	return release.unwrap(), nil
}

func pathsOf(files []*file) []string {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

// errNoRelease says what the input holds instead.
func (in *input) errNoRelease() error {
	if unreadable := in.unreadable(); len(unreadable) > 0 {
		return in.errorOf(unreadable[0])
	}
	kinds := sets.New[string]()
	for _, o := range in.objects {
		kinds.Insert(o.GetKind() + " of " + o.GetAPIVersion())
	}
	if len(kinds) == 0 {
		return errNothingCarried(nil)
	}
	if kinds.Has("ApplicationSet of argoproj.io/v1alpha1") {
		return errors.New(msgApplicationSet)
	}
	return fmt.Errorf(msgNoRelease, prose.List(sets.List(kinds)))
}
