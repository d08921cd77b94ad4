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
)

// content is all that goes into a version.
type content struct {
	source.Snapshot
	archive []byte
	given   []codersdk.VariableValue // by the spec
	prefix  string                   // Is in the name of each version with this content, before the attempt's number.
	// unavailable is set while the source is down. The content is then the last that was read, known by its prefix alone.
	unavailable *reconciler.Problem
}

func (e *external) load(ctx context.Context) (c content, err error) {
	// The files are hashed rather than the archive, whose bytes a later Go may write differently.
	var files any
	most := inlineLimits
	if e.spec.RemoteSource() == "" {
		e.status.Source = nil
		e.RemoveCondition(v1alpha1.ConditionSourceAvailable)
		files, c.Files, err = e.inlineFiles(ctx)
	} else {
		c, err = e.fetch(ctx)
		files, most = c.Digest, remoteLimits
	}
	if err == nil && c.unavailable == nil {
		c.archive, err = pack(c.Files, most)
	}
	if err != nil {
		return c, err
	}

	for _, v := range e.spec.Variables {
		if v.SecretRef != nil {
			if v.Value, err = e.Input(ctx, *v.SecretRef, v1alpha1.KeyValue); err != nil {
				return c, err
			}
		}
		c.given = append(c.given, codersdk.VariableValue{Name: v.Name, Value: v.Value})
	}
	slices.SortFunc(c.given, func(a, b codersdk.VariableValue) int { return strings.Compare(a.Name, b.Name) })

	tags := map[string]string{}
	maps.Copy(tags, e.spec.ProvisionerTags)
	c.prefix = identify(e.mark(), files, c.given, tags) + "-"
	return c, nil
}

func (e *external) inlineFiles(ctx context.Context) (map[string][]byte, source.Files, error) {
	text, data, files := e.spec.Files, map[string][]byte{}, source.Files{}
	if ref := e.spec.ConfigMapRef; ref != nil {
		cm := &corev1.ConfigMap{}
		err := e.Kube.Get(ctx, client.ObjectKey{Namespace: e.Resource.GetNamespace(), Name: ref.Name}, cm)
		if kerrors.IsNotFound(err) {
			return nil, nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoConfigMap, ref.Name)
		}
		if err != nil {
			return nil, nil, reconciler.Wrap(err, "get the ConfigMap")
		}
		text = cm.Data
		maps.Copy(data, cm.BinaryData)
	}
	for name, body := range text {
		data[name] = []byte(body)
	}
	for name, body := range data {
		files[name] = source.File{Data: body, Mode: 0o644}
	}
	return data, files, nil
}

// variables returns the values for a new version. Coder gives one that is left out its value in the active version,
// so where that isn't the default, the default is sent. It isn't always, since Coder takes any value for a string when
// it works out a version's tags.
func (e *external) variables(ctx context.Context) (all []codersdk.VariableValue, err error) {
	c, values := e.content, map[string]string{}
	if e.template != nil {
		inherited, err := e.Coder.TemplateVersionVariables(ctx, e.active.ID)
		if err != nil {
			return nil, reconciler.Wrap(err, "list the active version's variables")
		}
		defaults := source.Defaults(c.Files)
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
