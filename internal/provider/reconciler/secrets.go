package reconciler

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

const (
	minSecretLength  = 4 // Redacting shorter values would garble ordinary words, and so give the value away.
	maxMessageLength = 2000
)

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

// get leaves an object that is missing empty, but for its names.
func (s *Scope) get(ctx context.Context, kind, namespace, name string, obj client.Object) error {
	err := s.Kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return Wrap(client.IgnoreNotFound(err), fmt.Sprintf("get %s %q", kind, name))
}

// Input reads a secret value that forProvider refers to, and hides it.
func (s *Scope) Input(ctx context.Context, ref v1alpha1.SecretKeyReference, defaultKey string) (string, error) {
	value, err := s.requireKey(ctx, s.local(ref), defaultKey, v1alpha1.ReasonInputMissing)
	return s.Hide(value), err
}

type keyReference = v1alpha1.ClusterSecretKeyReference

func (s *Scope) local(ref v1alpha1.SecretKeyReference) keyReference {
	return keyReference{SecretKeyReference: ref, Namespace: s.Resource.GetNamespace()}
}

func (s *Scope) requireKey(ctx context.Context, ref keyReference, defaultKey, reason string) (string, error) {
	secret, key := &Secret{}, cmp.Or(ref.Key, defaultKey)
	switch err := s.get(ctx, "Secret", ref.Namespace, ref.Name, &secret.Secret); {
	case err != nil:
		return "", err
	case !secret.Exists():
		return "", Problemf(reason, msgSecretMissing, ref.Name, key)
	case secret.Value(key) == "":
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

// RetainedSecret reads a Secret that the resource writes itself, and that outlives it.
func (s *Scope) RetainedSecret(ctx context.Context, name string) (*Secret, error) {
	secret, err := s.Secret(ctx, name)
	if secret.Exists() && !s.Wrote(secret) {
		return nil, Problemf(v1alpha1.ReasonNameTaken, msgSecretTaken, name)
	}
	return secret, err
}

// Retain stores values in a retained Secret, and gives it that owner or none.
func (s *Scope) Retain(ctx context.Context, secret *Secret, o *v1alpha1.SecretOwner, values map[string]string) error {
	want := secret.DeepCopy()
	want.OwnerReferences = nil
	if o != nil {
		ref := metav1.OwnerReference{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, UID: o.UID}
		meta.AddOwnerReference(want, ref)
	}
	if want.Data == nil {
		want.Data = map[string][]byte{}
	}
	for key, value := range values {
		want.Data[key] = []byte(value)
	}
	if err := s.write(ctx, &secret.Secret, want); err != nil {
		return Wrap(err, fmt.Sprintf("write Secret %q", secret.Name))
	}
	secret.Secret = *want
	return nil
}

// AnnotateSecret annotates a retained Secret.
func (s *Scope) AnnotateSecret(ctx context.Context, secret *Secret, key, value string) error {
	want := secret.DeepCopy()
	meta.AddAnnotations(want, map[string]string{key: value})
	return Wrap(s.write(ctx, &secret.Secret, want), fmt.Sprintf("annotate Secret %q", secret.Name))
}

// write stores an object that outlives the resource: only on a change, and never over a version that wasn't read.
func (s *Scope) write(ctx context.Context, read, want client.Object) error {
	meta.AddAnnotations(want, map[string]string{v1alpha1.AnnotationWrittenBy: s.writer()})
	switch {
	case read.GetResourceVersion() == "":
		return s.Kube.Create(ctx, want)
	case equality.Semantic.DeepEqual(read, want):
		return nil
	}
	return s.Kube.Update(ctx, want)
}

// Wrote reports whether this resource, or an earlier one of its kind and name, wrote the object.
func (s *Scope) Wrote(obj metav1.Object) bool {
	return obj.GetAnnotations()[v1alpha1.AnnotationWrittenBy] == s.writer()
}

func (s *Scope) writer() string { return s.r.kind.Name + "/" + s.Resource.GetName() }

// writerHash stands for the writer in the name of an object.
func (s *Scope) writerHash() string {
	sum := sha256.Sum256([]byte(s.writer()))
	return fmt.Sprintf("%x", sum[:8])
}

// Hide returns a secret, and has it redacted in conditions, events and logs should Coder repeat it.
func (s *Scope) Hide(secret string) string {
	// Terraform's messages arrive line by line, and with their white space folded.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minSecretLength {
			s.redacted = append(s.redacted, line, strings.Join(strings.Fields(line), " "))
		}
	}
	return secret
}

// Redact returns a message with no hidden secret, and of a bounded length.
func (s *Scope) Redact(message string) string {
	slices.SortFunc(s.redacted, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range s.redacted {
		message = strings.ReplaceAll(message, secret, "[secret]")
	}
	if len(message) > maxMessageLength {
		message = strings.ToValidUTF8(message[:maxMessageLength], "") + "..."
	}
	return message
}
