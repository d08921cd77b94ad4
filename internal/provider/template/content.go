package template

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// content is all that goes into a version.
type content struct {
	source.Snapshot
	archive []byte
	given   []codersdk.VariableValue // The variables that the spec gives.
	// prefix is a hash of the content. The name of each version with this content has it, before the attempt's number.
	prefix string
	// unavailable is set while the source is down. The content is then the last that was read, known by its prefix alone.
	unavailable *reconciler.Problem
}

// secretsAreHidden reports whether the secret variables were read. If not, they can't be taken out of Terraform's log.
func (c content) secretsAreHidden() bool { return c.prefix != "" }

// loadContent reads the spec's files and variables. It returns the state of the source even with an error.
func loadContent(ctx context.Context, s *reconciler.Scope, f facts) (c content, state *sourceState, err error) {
	// The files are hashed rather than the archive, whose bytes a later Go may write differently.
	var hashed any
	most := inlineLimits
	if f.spec.RemoteSource() == "" {
		state = &sourceState{}
		hashed, c.Files, err = inlineFiles(ctx, s, f.spec)
	} else {
		c, state, err = fetch(ctx, s, f)
		hashed = c.Digest
		most = remoteLimits
	}
	if err != nil {
		return content{}, state, err
	}
	if c.unavailable == nil {
		c.archive, err = pack(c.Files, most)
		if err != nil {
			return content{}, state, err
		}
	}
	c.given, err = givenVariables(ctx, s, f.spec)
	if err != nil {
		return content{}, state, err
	}

	tags := map[string]string{} // No tags must hash alike, whether they are nil or empty.
	maps.Copy(tags, f.spec.ProvisionerTags)
	c.prefix = identify(f.mark, hashed, c.given, tags) + "-"
	return c, state, nil
}

// givenVariables returns the spec's variables by name, with the values of those that are in Secrets.
func givenVariables(
	ctx context.Context, s *reconciler.Scope, spec v1alpha1.TemplateParameters,
) (given []codersdk.VariableValue, err error) {
	for _, v := range spec.Variables {
		value := v.Value
		if v.SecretRef != nil {
			value, err = s.Input(ctx, *v.SecretRef, v1alpha1.KeyValue)
			if err != nil {
				return nil, err
			}
		}
		given = append(given, codersdk.VariableValue{Name: v.Name, Value: value})
	}
	slices.SortFunc(given, func(a, b codersdk.VariableValue) int { return strings.Compare(a.Name, b.Name) })
	return given, nil
}

// inlineFiles returns the files of the spec or of its ConfigMap, once to be hashed and once to be packed.
func inlineFiles(
	ctx context.Context, s *reconciler.Scope, spec v1alpha1.TemplateParameters,
) (map[string][]byte, templatefiles.Files, error) {
	text := spec.Files
	var binary map[string][]byte
	if ref := spec.ConfigMapRef; ref != nil {
		cm := &corev1.ConfigMap{}
		err := s.Kube.Get(ctx, client.ObjectKey{Namespace: s.Resource.GetNamespace(), Name: ref.Name}, cm)
		if kerrors.IsNotFound(err) {
			return nil, nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoConfigMap, ref.Name)
		}
		if err != nil {
			return nil, nil, reconciler.Wrap(err, "get the ConfigMap")
		}
		text = cm.Data
		binary = cm.BinaryData
	}
	files := templatefiles.Inline(text, binary)
	data := map[string][]byte{}
	for name, file := range files {
		data[name] = file.Data
	}
	return data, files, nil
}

// versionVariables returns the values for a new version. Coder gives one that is left out its value in the active
// version, so where that isn't the default, the default is sent. It isn't always, since Coder takes any value for a
// string when it works out a version's tags.
func versionVariables(ctx context.Context, s *reconciler.Scope, f facts) (all []codersdk.VariableValue, err error) {
	c := f.content
	values := map[string]string{}
	if f.template != nil {
		inherited, err := s.Coder.TemplateVersionVariables(ctx, f.active.ID)
		if err != nil {
			return nil, reconciler.Wrap(err, "list the active version's variables")
		}
		defaults := templatefiles.Defaults(c.Files)
		for _, v := range inherited {
			if value, declared := defaults[v.Name]; declared && value != v.Value {
				values[v.Name] = value
			}
		}
	}
	maps.Copy(values, c.Variables)
	for _, v := range c.given {
		values[v.Name] = v.Value
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, codersdk.VariableValue{Name: name, Value: values[name]})
	}
	return all, nil
}
