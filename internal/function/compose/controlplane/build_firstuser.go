package controlplane

import (
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// firstUserLink gives the FirstUser a ProviderConfig of its own. Without bootstrap, the control plane's name is free
// for one of the user's.
func (s spec) firstUserLink() managed.Link {
	link := managed.Link{Spec: s.workload, Suffix: "-first-user"}
	link.Name = names.Object(link.Name + link.Suffix)
	return link
}

// firstUser returns the resource that asks Coder whether it has an owner, and its ProviderConfig. Ready doesn't wait
// for them, but for the route that they open.
func firstUser(s spec, d *decision) []plan.Desired {
	link := s.firstUserLink()
	// A ProviderConfig must name a token, but a FirstUser never reads it.
	config := managed.Config(link, managed.Access{URL: d.exposure.ProviderURL, Credentials: s.operatorToken()})
	config.Unawaited = true

	question := &provider.FirstUser{
		TypeMeta:   providerkind.FirstUsers.TypeMeta,
		ObjectMeta: link.Meta(link.Name, nil, nil),
		Spec:       provider.FirstUserSpec{ManagedResourceSpec: managed.Spec(link.Spec)},
	}
	return []plan.Desired{
		config,
		{Key: keyFirstUser, Object: question, Annotations: annotation.Database.With(d.databaseID), Unawaited: true},
	}
}
