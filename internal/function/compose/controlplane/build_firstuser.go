package controlplane

import (
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// buildFirstUser returns the resource that asks Coder whether it has an owner, and its ProviderConfig, if it is to ask.
// Ready doesn't wait for them, but for the route that they open.
func buildFirstUser(spec Spec, decision *Decision) []plan.Desired {
	if !decision.asksForOwner {
		return nil
	}
	// It has a ProviderConfig of its own. Without bootstrap, the control plane's name is free for one of the user's.
	link := managed.Link{Spec: spec.workload, Suffix: "-first-user"}
	link.Name = names.Object(link.Name + link.Suffix)
	// A ProviderConfig must name a token, but a FirstUser never reads it.
	config := managed.Config(link, providerAccess(spec, decision))
	config.Unawaited = true

	firstUser := plan.Desired{
		Key: keyFirstUser,
		Object: &provider.FirstUser{
			TypeMeta:   providerkind.FirstUsers.TypeMeta,
			ObjectMeta: link.Meta(link.Name, nil, nil),
			Spec:       provider.FirstUserSpec{ManagedResourceSpec: managed.Spec(link.Spec)},
		},
		Annotations: annotation.Database.With(decision.databaseID),
		Unawaited:   true,
	}
	return []plan.Desired{config, firstUser}
}
