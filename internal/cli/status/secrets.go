package status

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/env"
)

// secretValues returns the values to mask in what a pod has said: those that it reads from Secrets, as far as the user
// may read them too.
func (r *reader) secretValues(ctx context.Context, pod *corev1.Pod) []string {
	var values []string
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

// secret returns an empty Secret for one that is missing or forbidden. Any other failure ends the report, which might
// otherwise show a value.
func (r *reader) secret(ctx context.Context, name string) *corev1.Secret {
	if secret, read := r.secrets[name]; read {
		return secret
	}
	secret := &corev1.Secret{}
	err := r.kube.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: name}, secret)
	if err != nil && !kerrors.IsNotFound(err) && !kerrors.IsForbidden(err) {
		r.fail(fmt.Errorf("cannot get Secret %q, whose values must be masked: %w", name, err))
	}
	r.secrets[name] = secret
	return secret
}
