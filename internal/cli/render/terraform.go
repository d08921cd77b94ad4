package render

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

const (
	msgBadTerraform = "%s: %s: the Terraform of template %q doesn't parse: %w"
	msgNoValue      = "%s: %s: the variable %q of template %q has no value: add it to variables, or give it a default"
)

// A declaration is a composite, a claim or a Template, any of which may declare templates.
type declaration struct {
	*manifest.Object
	file string
}

// CheckTerraform refuses templates whose files are in the input, and can't be imported. The function makes no such
// check, since one bad template must not stop it from serving a control plane that runs.
func (in *Input) CheckTerraform() error {
	var refusals []error
	for _, d := range in.declarations {
		for _, template := range d.templates() {
			refusals = append(refusals, d.faultsOf(template, in.filesOf(template, d.GetNamespace()))...)
		}
	}
	return errors.Join(refusals...)
}

func (d declaration) faultsOf(template provider.TemplateParameters, files templatefiles.Files) []error {
	var faults []error
	for _, fault := range templatefiles.SyntaxErrors(files) {
		faults = append(faults, fmt.Errorf(msgBadTerraform, d.file, manifest.FullName(d.Object), template.Name, fault))
	}
	for _, name := range templatefiles.Required(files) {
		hasName := func(variable provider.TemplateVariable) bool { return variable.Name == name }
		if !slices.ContainsFunc(template.Variables, hasName) {
			faults = append(faults, fmt.Errorf(msgNoValue, d.file, manifest.FullName(d.Object), name, template.Name))
		}
	}
	return faults
}

// templates returns none for a spec with a field of the wrong type, which is for admission to report.
func (d declaration) templates() []provider.TemplateParameters {
	var spec struct {
		Templates   []provider.TemplateParameters `json:"templates"`
		ForProvider *provider.TemplateParameters  `json:"forProvider"`
	}
	fields := manifest.Child(d.Object.Object, "spec")
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec); err != nil {
		return nil
	}
	if spec.ForProvider != nil {
		return []provider.TemplateParameters{*spec.ForProvider}
	}
	return spec.Templates
}

// filesOf returns a template's own files, or those of its ConfigMap if the input has that.
func (in *Input) filesOf(template provider.TemplateParameters, namespace string) templatefiles.Files {
	if template.ConfigMapRef == nil {
		return templatefiles.Inline(template.Files, nil)
	}
	found := manifest.Find(in.Others, manifest.New("v1", "ConfigMap", namespace, template.ConfigMapRef.Name))
	var configMap corev1.ConfigMap
	if found == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &configMap) != nil {
		return nil
	}
	return templatefiles.Inline(configMap.Data, configMap.BinaryData)
}
