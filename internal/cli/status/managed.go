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

// resources returns a composite's managed resources of a kind. describe may be nil.
func resources[T any, R providerkind.Resource[T]](
	ctx context.Context, r *reader, xr *composite, kind k8s.Kind[T], describe func(*T) string,
) (parts []Part) {
	for _, o := range composed(ctx, r, xr, kind) {
		p := resource(kind.Kind, R(o))
		if describe != nil {
			p.Summary = describe(o)
		}
		parts = append(parts, p)
	}
	return parts
}

func resource(kind string, mr providerkind.Conditioned) Part {
	p := Part{Kind: kind, Name: mr.GetName()}.ready()
	ready, current := providerkind.Ready(mr)
	synced := mr.GetCondition(xpv2.TypeSynced)
	switch {
	case mr.GetDeletionTimestamp() != nil:
		p = p.unwell(stateTerminating, ready.Message)
	case synced.Reason == reasonPaused:
		p = p.unwell(reasonPaused, msgPaused)
	case ready.Reason == "" || !current:
		p = p.unwell(stateWaiting, cmp.Or(synced.Message, msgProvider))
	case ready.Status != corev1.ConditionTrue:
		p = p.unwell(string(ready.Reason), ready.Message)
		if ready.Reason == provider.ReasonFailed {
			p.LastError = synced.Message
		}
	case synced.Status == corev1.ConditionFalse:
		p = p.unwell(string(synced.Reason), synced.Message)
	}
	return p
}

func describeAccess(a *provider.OperatorAccess) string {
	return labelled("token in Secret", a.Spec.ForProvider.SecretName)
}

func describeUser(u *provider.User) string {
	return phrase(u.Spec.ForProvider.Email, labelled("first password in Secret", u.Status.AtProvider.PasswordSecretName))
}

func describeLicense(l *provider.License) string {
	if at := l.Status.AtProvider.ExpiresAt; at != nil {
		return "expires " + at.UTC().Format(time.DateOnly)
	}
	return ""
}
