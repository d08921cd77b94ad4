package helm

import (
	"fmt"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/env"
)

// readDeployments returns a release for each Deployment that runs Coder, for those who use no chart.
func (in *input) readDeployments() ([]Release, error) {
	var releases []Release
	for _, o := range in.objects {
		isDeployment := o.GroupVersionKind().GroupKind().String() == "Deployment.apps"
		if !isDeployment || !slices.ContainsFunc(containersOf(o), runsCoder) {
			continue
		}
		if isEncrypted(o.Object) {
			return nil, fmt.Errorf(msgEncrypted, manifest.Name(o))
		}
		release := Release{Chart: ChartServer, Namespace: in.namespaceOf(o), origin: manifest.Name(o), deployment: o}
		release.beside = in.objectsNear(in.fileOf[o])
		above, err := in.layersAbove(in.fileOf[o].location)
		if err != nil {
			return nil, err
		}
		for _, k := range above {
			release.edits = append(release.edits, k.edits(in, &release.notes))
		}
		releases = append(releases, release)
	}
	return releases, nil
}

// containersOf returns as much of a Deployment's containers as can be read. A fault is reported once it is converted.
func containersOf(o *manifest.Object) []corev1.Container {
	var deployment appsv1.Deployment
	_, _ = unmarshal(o.Object, &deployment)
	return deployment.Spec.Template.Spec.Containers
}

// coderImage matches Coder's image and its mirrors, but not the other images of that company.
var coderImage = regexp.MustCompile(`/coder(-preview)?([:@][^/]*)?$`)

func runsCoder(container corev1.Container) bool {
	isDatabaseURL := func(variable corev1.EnvVar) bool { return variable.Name == env.DatabaseURL }
	return coderImage.MatchString(container.Image) || slices.ContainsFunc(container.Env, isDatabaseURL)
}
