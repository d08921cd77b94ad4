package status

import (
	"cmp"
	"context"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// managedResources returns those of a kind that a composite has composed. describe gives each its summary, and may be
// nil.
func managedResources[T any, R providerkind.Resource[T]](
	ctx context.Context, r *reader, xr *composite, kind k8s.Kind[T], describe func(*T) string,
) []Part {
	var parts []Part
	for _, resource := range composed(ctx, r, xr, kind) {
		part := managedPart(kind.Kind, R(resource))
		if describe != nil {
			part.Summary = describe(resource)
		}
		parts = append(parts, part)
	}
	return parts
}

// managedPart returns a managed resource in the state that its conditions Ready and Synced give.
func managedPart(kind string, resource providerkind.Conditioned) Part {
	part := Part{Kind: kind, Name: resource.GetName()}
	ready, isCurrent := providerkind.Ready(resource)
	synced := resource.GetCondition(xpv2.TypeSynced)

	switch {
	case resource.GetDeletionTimestamp() != nil:
		return part.unwell(stateTerminating, ready.Message)
	case synced.Reason == reasonPaused:
		return part.unwell(reasonPaused, msgPaused)
	case ready.Reason == "" || !isCurrent:
		return part.unwell(stateWaiting, cmp.Or(synced.Message, msgProvider))
	case ready.Status != corev1.ConditionTrue:
		// For a failure that the provider has no reason for, the error itself is in Synced.
		if ready.Reason == provider.ReasonFailed {
			part.LastError = synced.Message
		}
		return part.unwell(string(ready.Reason), ready.Message)
	case synced.Status == corev1.ConditionFalse:
		return part.unwell(string(synced.Reason), synced.Message)
	}
	return part.ready()
}

func describeAccess(access *provider.OperatorAccess) string {
	return labelled("token in Secret", access.Spec.ForProvider.SecretName)
}

func describeUser(user *provider.User) string {
	password := labelled("first password in Secret", user.Status.AtProvider.PasswordSecretName)
	return commaList(user.Spec.ForProvider.Email, password)
}

func describeLicense(license *provider.License) string {
	expiry := license.Status.AtProvider.ExpiresAt
	if expiry == nil {
		return ""
	}
	return "expires " + expiry.UTC().Format(time.DateOnly)
}
