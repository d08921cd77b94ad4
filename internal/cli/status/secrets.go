package status

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/env"
)

// secretValues returns what a pod reads from those Secrets that the user may read too.
func (r *reader) secretValues(ctx context.Context, pod *corev1.Pod) (values []string) {
	for _, use := range env.UsesOfPod(pod.Spec) {
		if use.ConfigMap {
			continue
		}
		for key, value := range r.secret(ctx, use.Name).Data {
			if use.Key == "" || use.Key == key {
				values = append(values, string(value))
			}
		}
	}
	return values
}

// secret is empty if it is missing or forbidden. Any other failure ends the report, which might otherwise show a value.
func (r *reader) secret(ctx context.Context, name string) *corev1.Secret {
	if r.secrets[name] == nil {
		r.secrets[name] = &corev1.Secret{}
		err := r.kube.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: name}, r.secrets[name])
		if client.IgnoreNotFound(err) != nil && !kerrors.IsForbidden(err) {
			r.err = cmp.Or(r.err, fmt.Errorf("cannot get Secret %q, whose values must be masked: %w", name, err))
		}
	}
	return r.secrets[name]
}
