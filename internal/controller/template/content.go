package template

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

const maxPathLength = 255

// content is all that goes into a version.
type content struct {
	archive   []byte
	variables []codersdk.VariableValue
	prefix    string // Starts the name of each version with this content, and ends before the attempt's number.
}

func (e *external) load(ctx context.Context) (c content, err error) {
	files, err := e.files(ctx)
	if err != nil {
		return c, err
	}
	if c.archive, err = pack(files); err != nil {
		return c, err
	}
	for _, v := range e.spec.Variables {
		if v.SecretRef != nil {
			if v.Value, err = e.Input(ctx, *v.SecretRef, v1alpha1.KeyValue); err != nil {
				return c, err
			}
		}
		c.variables = append(c.variables, codersdk.VariableValue{Name: v.Name, Value: v.Value})
	}
	slices.SortFunc(c.variables, func(a, b codersdk.VariableValue) int { return strings.Compare(a.Name, b.Name) })

	// The files are hashed rather than the archive, whose bytes a later Go may write differently.
	tags := map[string]string{}
	maps.Copy(tags, e.spec.ProvisionerTags)
	h := sha256.New()
	if err := json.NewEncoder(h).Encode([]any{e.mark(), files, c.variables, tags}); err != nil {
		return c, reconciler.Wrap(err, "hash the content")
	}
	c.prefix = fmt.Sprintf("%x-", h.Sum(nil)[:8])
	return c, nil
}

func (e *external) files(ctx context.Context) (map[string][]byte, error) {
	text, files := e.spec.Files, map[string][]byte{}
	if ref := e.spec.ConfigMapRef; ref != nil {
		cm := &corev1.ConfigMap{}
		err := e.Kube.Get(ctx, client.ObjectKey{Namespace: e.Resource.GetNamespace(), Name: ref.Name}, cm)
		if kerrors.IsNotFound(err) {
			return nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoConfigMap, ref.Name)
		}
		if err != nil {
			return nil, reconciler.Wrap(err, "get the ConfigMap")
		}
		text = cm.Data
		maps.Copy(files, cm.BinaryData)
	}
	for name, body := range text {
		files[name] = []byte(body)
	}
	return files, nil
}

// pack writes a tar archive. The same files give the same bytes.
func pack(files map[string][]byte) ([]byte, error) {
	names := slices.Sorted(maps.Keys(files))
	if err := check(names); err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	w, dirs := tar.NewWriter(&buf), map[string]bool{}
	for _, name := range names {
		// Coder's provisioner makes only the directories that the archive lists.
		for _, dir := range parents(name) {
			if dirs[dir] {
				continue
			}
			dirs[dir] = true
			if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}); err != nil {
				return nil, reconciler.Wrap(err, "write the archive")
			}
		}
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, reconciler.Wrap(err, "write the archive")
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, reconciler.Wrap(err, "write the archive")
		}
	}
	if err := w.Close(); err != nil {
		return nil, reconciler.Wrap(err, "write the archive")
	}
	if buf.Len() > v1alpha1.MaxTemplateBytes {
		return nil, invalid(msgTooLarge, buf.Len(), v1alpha1.MaxTemplateBytes)
	}
	return buf.Bytes(), nil
}

// check takes sorted names.
func check(names []string) error {
	if len(names) > v1alpha1.MaxTemplateFiles {
		return invalid(msgTooMany, len(names), v1alpha1.MaxTemplateFiles)
	}
	root := false
	for _, name := range names {
		if !fs.ValidPath(name) || name == "." || len(name) > maxPathLength || strings.ContainsAny(name, "\\\x00") {
			return invalid(msgBadPath, name, maxPathLength)
		}
		for _, dir := range parents(name) {
			if _, isFile := slices.BinarySearch(names, dir); isFile {
				return invalid(msgFileAndDir, dir)
			}
		}
		terraform := strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tf.json")
		root = root || (terraform && !strings.Contains(name, "/"))
	}
	if !root {
		return invalid(msgNoTerraform)
	}
	return nil
}

// parents lists the directories above a file, outermost first.
func parents(name string) []string {
	var dirs []string
	for i, r := range name {
		if r == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

func invalid(format string, args ...any) error {
	return reconciler.Problemf(v1alpha1.ReasonInvalid, format, args...)
}
