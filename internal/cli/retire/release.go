package retire

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// records returns the Secrets in which Helm keeps the revisions of a release, the deployed one last.
func (r *retirer) records(ctx context.Context, release string) ([]corev1.Secret, error) {
	var list corev1.SecretList
	labels := client.MatchingLabels{"owner": "helm", "name": release}
	if err := r.kube.List(ctx, &list, client.InNamespace(r.namespace), labels); err != nil {
		return nil, fmt.Errorf("cannot list Helm's Secrets: %w", err)
	}
	if len(list.Items) == 0 {
		return nil, fmt.Errorf(msgNoRelease, r.namespace, release)
	}
	for i, record := range list.Items {
		if last := len(list.Items) - 1; record.Labels["status"] == "deployed" {
			list.Items[i], list.Items[last] = list.Items[last], record
			break
		}
	}
	return list.Items, nil
}

// installed returns the objects of a release as Helm rendered them. An upgrade that failed may have made some.
func installed(records []corev1.Secret) ([]*manifest.Object, error) {
	var all []*manifest.Object
	for _, record := range slices.Backward(records) {
		if record.Labels["status"] == "superseded" {
			continue
		}
		objects, err := objectsOf(record)
		if err != nil {
			return nil, fmt.Errorf("cannot read Helm's Secret %q: %w", record.Name, err)
		}
		for _, o := range objects {
			if manifest.Find(all, o) == nil {
				all = append(all, o)
			}
		}
	}
	return all, nil
}

func objectsOf(record corev1.Secret) ([]*manifest.Object, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(record.Data["release"])))
	if err != nil {
		return nil, err
	}
	var revision struct{ Namespace, Manifest string }
	if err := json.NewDecoder(unzipped).Decode(&revision); err != nil {
		return nil, err
	}
	objects, err := manifest.Parse([]byte(revision.Manifest))
	for _, o := range objects {
		if o.GetNamespace() == "" {
			o.SetNamespace(revision.Namespace) // The client ignores it for a cluster-scoped kind.
		}
	}
	return objects, err
}
