package xpkg

import (
	"fmt"
	"strings"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A Package is one of the three packages.
type Package struct {
	// Kind is Crossplane's kind for it, such as Function.
	Kind string
	// Repository is its name in the registry.
	Repository string
	// sources are globs of its YAML.
	sources []string
}

// HasProgram reports whether the package runs in a pod.
func (p Package) HasProgram() bool { return p.Kind != pkgv1.ConfigurationKind }

// These are the globs of the embedded files, for Read.
const (
	DefinitionFiles  = "apis/definitions/*.yaml"
	CompositionFiles = "compositions/*/*.yaml"
	InputFiles       = "package/function/input/*.yaml"
	CRDFiles         = "package/provider/crds/*.yaml"
	RBACFile         = "package/rbac.yaml"
)

const (
	msgBadVersion  = "--version must be a semantic version with a leading v and no +, not %q: pass one such as v0.1.0"
	msgBadRegistry = "--registry %q is not a host name with a dot and an optional lower-case path, " +
		"such as registry.example.com/team"
	msgBadService = "--registry %q would make Crossplane name a Service %q: " +
		"use a path of at most %d characters that starts with a letter"
)

// The packages.
var (
	Function = Package{
		Kind: pkgv1.FunctionKind, Repository: "coderplane-function",
		sources: []string{"package/function/*.yaml", InputFiles},
	}
	Provider = Package{
		Kind: pkgv1.ProviderKind, Repository: "coderplane-provider",
		sources: []string{"package/provider/*.yaml", CRDFiles},
	}
	Configuration = Package{
		Kind: pkgv1.ConfigurationKind, Repository: "coderplane",
		sources: []string{"package/configuration/*.yaml", DefinitionFiles, CompositionFiles},
	}

	// Packages lists dependencies first.
	Packages = []Package{Function, Provider, Configuration}
)

// A Release is one version of the packages in one registry.
type Release struct {
	Version    string
	host, path string
}

// NewRelease refuses a registry or a version that Crossplane can't use.
func NewRelease(registry, version string) (Release, error) {
	if version == "" || semver.Canonical(version) != version {
		return Release{}, fmt.Errorf(msgBadVersion, version)
	}
	host, path, _ := strings.Cut(strings.TrimRight(registry, "/"), "/")
	release := Release{host: host, path: path, Version: version}

	_, err := name.NewTag(release.Reference(Function), name.StrictValidation)
	wellFormed := err == nil && !strings.Contains(path, ":")
	// Crossplane takes only references whose host has a dot, so not localhost:5000.
	if !wellFormed || !strings.Contains(host, ".") {
		return Release{}, fmt.Errorf(msgBadRegistry, registry)
	}

	// Crossplane gives the function and the provider each a Service with the name of the package.
	service := release.Name(Function)
	if len(validation.IsDNS1035Label(service)) > 0 {
		maxPathLength := validation.DNS1035LabelMaxLength - len("-"+Function.Repository)
		return Release{}, fmt.Errorf(msgBadService, registry, service, maxPathLength)
	}
	return release, nil
}

func (r Release) repository(p Package) string {
	return strings.TrimPrefix(r.path+"/"+p.Repository, "/")
}

// Source is where a package lies, whatever its version.
func (r Release) Source(p Package) string { return r.host + "/" + r.repository(p) }

// Reference is what Crossplane pulls.
func (r Release) Reference(p Package) string { return r.Source(p) + ":" + r.Version }

// Name is what Crossplane calls a package that it installs as a dependency. Ours have the same
// names however they are installed, so the two ways never make two copies.
func (r Release) Name(p Package) string {
	return strings.NewReplacer("/", "-", ".", "-", "_", "").Replace(r.repository(p))
}
