package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Publish writes the connection Secret, if the spec names one, for a Kind that sets Publishes. The function details
// gets the Secret as it is, and returns all that it should hold. Empty values are left out. Reserved are the names of
// the Secrets in forProvider, which Publish never overwrites.
//
// A name that can't be used only sets Waiting, since a mere copy must not hold up a renewal or a revocation.
func (s *Scope) Publish(ctx context.Context, details func(*Secret) map[string]string, reserved ...string) error {
	ref := s.Resource.GetWriteConnectionSecretToReference()
	if ref == nil || s.Deleting() || s.OnlyObserves() {
		return nil
	}
	if slices.Contains(reserved, ref.Name) {
		s.Waiting = Problemf(v1alpha1.ReasonInvalid, msgSecretInUse, ref.Name)
		return nil
	}
	secret, err := s.ConnectionSecret(ctx)
	if taken, ok := errors.AsType[*Problem](err); ok {
		s.Waiting = taken
		return nil
	}
	if err != nil {
		return err
	}
	fresh := resource.LocalConnectionSecretFor(s.Resource, v1alpha1.GroupVersion.WithKind(s.r.kind.Name))
	for key, value := range details(secret) {
		if value != "" {
			fresh.Data[key] = []byte(value)
		}
	}
	switch {
	case !secret.Exists():
		err = s.Kube.Create(ctx, fresh)
	case !equality.Semantic.DeepEqual(secret.Data, fresh.Data):
		secret.Data = fresh.Data
		err = s.Kube.Update(ctx, &secret.Secret)
	}
	return Wrap(err, fmt.Sprintf("write Secret %q", ref.Name))
}
