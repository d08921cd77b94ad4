package reconciler

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Some objects must outlive the resource that writes them: a generated password, a marker, a ledger. An owner reference
// can't show whose they are, since the garbage collector would delete them. So each has an annotation with the kind
// and name of its writer, and a later resource of that kind and name takes it for its own.

// RetainedSecret reads a Secret that the resource writes itself, and that outlives it. One that is missing comes back
// empty, and someone else's is a Problem.
func (s *Scope) RetainedSecret(ctx context.Context, name string) (*Secret, error) {
	secret, err := s.Secret(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.someoneElses(secret) {
		return nil, Problemf(v1alpha1.ReasonNameTaken, msgSecretTaken, name)
	}
	return secret, nil
}

// Retain stores values in a retained Secret, beside those that it has, and gives it that owner or none. Afterwards
// secret is as it was stored.
func (s *Scope) Retain(
	ctx context.Context, secret *Secret, owner *v1alpha1.SecretOwner, values map[string]string,
) error {
	want := secret.DeepCopy()
	want.OwnerReferences = nil
	if owner != nil {
		want.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID},
		}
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

// write stores want in place of read, with this resource as its writer. It writes only if they differ, and fails if
// the object has changed since it was read.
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

// writerHash stands for the writer in the name of an object, which the writer's own name could make too long.
func (s *Scope) writerHash() string {
	sum := sha256.Sum256([]byte(s.writer()))
	return fmt.Sprintf("%x", sum[:8])
}

// someoneElses reports whether an object exists, and no resource of this kind and name wrote it.
func (s *Scope) someoneElses(obj metav1.Object) bool {
	return obj.GetResourceVersion() != "" && !s.Wrote(obj)
}
