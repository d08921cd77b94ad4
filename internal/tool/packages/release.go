package main

import (
	"fmt"
	"strings"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A pkg is one of the three packages.
type pkg struct {
	kind string
	// repository is its name in the registry.
	repository string
	// sources are globs of its YAML.
	sources []string
	// main is the Go package of its program, if it has one.
	main string
	// dialsOut is true if that program needs certificate authorities.
	dialsOut bool
}

const (
	definitionFiles = "apis/definitions/*.yaml"
	crdFiles        = "package/provider/crds/*.yaml"
	rbacFile        = "package/rbac.yaml"
)

var (
	function = pkg{
		kind: pkgv1.FunctionKind, repository: "coderplane-function", main: "./fn",
		sources: []string{"package/function/*.yaml", "package/function/input/*.yaml"},
	}
	provider = pkg{
		kind: pkgv1.ProviderKind, repository: "coderplane-provider", main: "./provider", dialsOut: true,
		sources: []string{"package/provider/*.yaml", crdFiles},
	}
	configuration = pkg{
		kind: pkgv1.ConfigurationKind, repository: "coderplane",
		sources: []string{"package/configuration/*.yaml", definitionFiles, "compositions/*/*.yaml"},
	}

	// allPackages lists dependencies first.
	allPackages = []pkg{function, provider, configuration}
)

// A release is one version of the packages in one registry.
type release struct {
	host, path, version string
}

func newRelease(registry, version string) (release, error) {
	if semver.Canonical(version) != version || version == "" {
		return release{}, fmt.Errorf(msgBadVersion, version)
	}
	host, path, _ := strings.Cut(strings.TrimRight(registry, "/"), "/")
	r := release{host: host, path: path, version: version}

	// Crossplane takes only references whose host has a dot, so not localhost:5000.
	_, err := name.NewTag(r.reference(function), name.StrictValidation)
	if err != nil || !strings.Contains(host, ".") || strings.Contains(path, ":") {
		return release{}, fmt.Errorf(msgBadRegistry, registry)
	}
	// Crossplane names the function's and the provider's Services as it names them.
	if n := r.name(function); len(validation.IsDNS1035Label(n)) > 0 {
		return release{}, fmt.Errorf(msgBadService, registry, n, validation.DNS1035LabelMaxLength-len(function.repository)-1)
	}
	return r, nil
}

func (r release) repository(p pkg) string {
	return strings.TrimPrefix(r.path+"/"+p.repository, "/")
}

// source is where a package lies, whatever its version.
func (r release) source(p pkg) string { return r.host + "/" + r.repository(p) }

func (r release) reference(p pkg) string { return r.source(p) + ":" + r.version }

// name is what Crossplane calls a package that it installs as a dependency. Ours have the same
// names however they are installed, so the two ways never make two copies.
func (r release) name(p pkg) string {
	return strings.NewReplacer("/", "-", ".", "-", "_", "").Replace(r.repository(p))
}
