package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/redact"
)

const maxMessageLength = 2000

// A Secret is a Kubernetes Secret that may not exist yet.
type Secret struct{ corev1.Secret }

// Exists reports whether the Secret is stored.
func (s *Secret) Exists() bool { return s.ResourceVersion != "" }

// Value returns a key's value without the white space around it, or "".
func (s *Secret) Value(key string) string { return strings.TrimSpace(string(s.Data[key])) }

// Secret reads a Secret of the resource's namespace. One that is missing comes back empty.
func (s *Scope) Secret(ctx context.Context, name string) (*Secret, error) {
	secret := &Secret{}
	return secret, s.get(ctx, "Secret", s.Resource.GetNamespace(), name, &secret.Secret)
}

// get reads an object. If that is missing, it leaves obj empty but for its namespace and name, ready to be created.
func (s *Scope) get(ctx context.Context, kind, namespace, name string, obj client.Object) error {
	err := s.Kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return Wrap(client.IgnoreNotFound(err), fmt.Sprintf("get %s %q", kind, name))
}

// Input reads a secret value that forProvider refers to, and hides it.
func (s *Scope) Input(ctx context.Context, ref v1alpha1.SecretKeyReference, defaultKey string) (string, error) {
	local := inNamespace(s.Resource.GetNamespace(), ref)
	value, err := s.requireKey(ctx, local, defaultKey, v1alpha1.ReasonInputMissing)
	return s.Hide(value), err
}

type keyReference = v1alpha1.ClusterSecretKeyReference

func inNamespace(namespace string, ref v1alpha1.SecretKeyReference) keyReference {
	return keyReference{SecretKeyReference: ref, Namespace: namespace}
}

// requireKey returns a value in a Secret. If there is none, it returns a Problem with that reason.
func (s *Scope) requireKey(ctx context.Context, ref keyReference, defaultKey, reason string) (string, error) {
	secret := &Secret{}
	if err := s.get(ctx, "Secret", ref.Namespace, ref.Name, &secret.Secret); err != nil {
		return "", err
	}
	key := cmp.Or(ref.Key, defaultKey)
	if !secret.Exists() {
		return "", Problemf(reason, msgSecretMissing, ref.Name, key)
	}
	if secret.Value(key) == "" {
		return "", Problemf(reason, msgKeyMissing, ref.Name, key)
	}
	return secret.Value(key), nil
}

// ConnectionSecret reads the Secret in which Crossplane stores the connection details; Observe must report its Data.
// It fails if Crossplane couldn't write there, so that Coder never issues a secret that has nowhere to go.
func (s *Scope) ConnectionSecret(ctx context.Context) (*Secret, error) {
	if s.Deleting() {
		return &Secret{}, nil
	}
	ref := s.Resource.GetWriteConnectionSecretToReference()
	if ref == nil {
		return nil, Problemf(v1alpha1.ReasonInvalid, msgNoSecretRef)
	}
	secret, err := s.Secret(ctx, ref.Name)
	controllable := resource.ConnectionSecretMustBeControllableBy(s.Resource.GetUID())
	if secret.Exists() && controllable(ctx, &secret.Secret, nil) != nil {
		return nil, Problemf(v1alpha1.ReasonNameTaken, msgSecretTaken, ref.Name)
	}
	return secret, err
}

// Hide returns a secret, and has it redacted in conditions, events and logs should Coder repeat it.
func (s *Scope) Hide(secret string) string {
	s.redacted = append(s.redacted, secret)
	return secret
}

// Redact returns a message with no hidden secret, and of a bounded length.
func (s *Scope) Redact(message string) string {
	message = redact.Values(message, s.redacted)
	if len(message) > maxMessageLength {
		message = strings.ToValidUTF8(message[:maxMessageLength], "") + "..."
	}
	return message
}
