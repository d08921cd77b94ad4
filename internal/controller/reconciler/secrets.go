package reconciler

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A Secret is a Kubernetes Secret that may not exist yet.
type Secret struct {
	corev1.Secret
}

// Exists reports whether the Secret is stored.
func (s *Secret) Exists() bool { return s.ResourceVersion != "" }

// Value returns a key's value without the white space around it, or "".
func (s *Secret) Value(key string) string { return strings.TrimSpace(string(s.Data[key])) }

// Secret reads a Secret of the resource's namespace. One that is missing comes back empty.
func (p *Pass) Secret(ctx context.Context, name string) (*Secret, error) {
	return p.secretIn(ctx, p.Resource.GetNamespace(), name)
}

func (p *Pass) secretIn(ctx context.Context, namespace, name string) (*Secret, error) {
	s := &Secret{}
	err := p.Kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &s.Secret)
	s.Namespace, s.Name = namespace, name
	return s, Wrap(client.IgnoreNotFound(err), fmt.Sprintf("get Secret %q", name))
}

// Input reads a secret value that forProvider refers to, and hides it.
func (p *Pass) Input(ctx context.Context, ref v1alpha1.SecretKeyReference, defaultKey string) (string, error) {
	local := v1alpha1.ClusterSecretKeyReference{SecretKeyReference: ref, Namespace: p.Resource.GetNamespace()}
	value, err := p.requireKey(ctx, local, defaultKey, v1alpha1.ReasonInputMissing)
	return p.Hide(value), err
}

func (p *Pass) requireKey(ctx context.Context, ref v1alpha1.ClusterSecretKeyReference, defaultKey, reason string) (string, error) {
	s, err := p.secretIn(ctx, ref.Namespace, ref.Name)
	if err != nil {
		return "", err
	}
	key := cmp.Or(ref.Key, defaultKey)
	switch {
	case !s.Exists():
		return "", Problemf(reason, "Secret %q doesn't exist: create it, with the key %q", ref.Name, key)
	case s.Value(key) == "":
		return "", Problemf(reason, "Secret %q has nothing under the key %q: store the value there", ref.Name, key)
	}
	return s.Value(key), nil
}

// ConnectionSecret reads the Secret in which Crossplane stores the resource's connection details.
// It fails if Crossplane couldn't, so that Coder never issues a secret that has nowhere to go.
func (p *Pass) ConnectionSecret(ctx context.Context) (*Secret, error) {
	if p.Deleting() {
		return &Secret{}, nil
	}
	ref := p.Resource.GetWriteConnectionSecretToReference()
	if ref == nil {
		return nil, Problemf(v1alpha1.ReasonInvalid, "set writeConnectionSecretToRef: Coder shows this secret only once")
	}
	s, err := p.Secret(ctx, ref.Name)
	if err != nil || !s.Exists() {
		return s, err
	}
	if resource.ConnectionSecretMustBeControllableBy(p.Resource.GetUID())(ctx, &s.Secret, nil) != nil {
		return nil, secretTaken(ref.Name)
	}
	return s, nil
}

// Details returns the stored connection details. Observe reports them, so that Crossplane sees no change.
func (s *Secret) Details() managed.ConnectionDetails { return s.Data }

// KeptSecret reads a Secret that the resource writes itself, and that outlives it.
func (p *Pass) KeptSecret(ctx context.Context, name string) (*Secret, error) {
	s, err := p.Secret(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.Exists() && !p.Wrote(s) {
		return nil, secretTaken(name)
	}
	return s, nil
}

// Wrote reports whether this resource, or an earlier one of its kind and name, wrote the object.
func (p *Pass) Wrote(obj metav1.Object) bool {
	return obj.GetAnnotations()[v1alpha1.AnnotationWrittenBy] == p.mark()
}

func (p *Pass) mark() string { return p.kind.Name + "/" + p.Resource.GetName() }

// Keep stores values in a kept Secret and gives it that owner, or none. It writes only on a change,
// and never over a version that it hasn't read.
func (p *Pass) Keep(ctx context.Context, s *Secret, owner *v1alpha1.SecretOwner, values map[string]string) error {
	want := s.DeepCopy()
	meta.AddAnnotations(want, map[string]string{v1alpha1.AnnotationWrittenBy: p.mark()})
	want.OwnerReferences = nil
	if owner != nil {
		want.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}}
	}
	if want.Data == nil {
		want.Data = map[string][]byte{}
	}
	for key, value := range values {
		want.Data[key] = []byte(value)
	}

	var err error
	switch {
	case !s.Exists():
		err = p.Kube.Create(ctx, want)
	case !equality.Semantic.DeepEqual(want, &s.Secret):
		err = p.Kube.Update(ctx, want)
	}
	if err != nil {
		return Wrap(err, fmt.Sprintf("write Secret %q", s.Name))
	}
	s.Secret = *want
	return nil
}

// NewPassword returns a password of 130 random bits, and hides it.
func (p *Pass) NewPassword() string { return p.Hide(rand.Text()) }

func secretTaken(name string) *Problem {
	return Problemf(v1alpha1.ReasonNameTaken, "Secret %q is someone else's, and is left alone: delete it, or choose another name", name)
}
