package workspace

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// claim records the workspace as ours, and returns the memory of it. mismatch is set if the spec names another
// workspace, and this one is to be left alone. named is nil unless the spec's names have been looked up already.
//
// A workspace is held against the spec's names only when either is new, so that a poll looks up no user or template,
// and a rename in Coder does no harm.
func claim(
	ctx context.Context, s *reconciler.Scope, f facts, named *target,
) (m memory, mismatch *reconciler.Problem, err error) {
	w := f.workspace
	id := w.ID.String()
	created := justCreated(s, w)
	ours := created || s.Owns(reconciler.Identity{ID: id, Wanted: true})
	if !ours && !f.spec.AdoptExisting && !s.OnlyObserves() {
		return m, nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, w.FullName())
	}

	m = f.memory
	switch {
	case m.ID != id && created:
		m, err = memoryOfCreation(ctx, s, f)
		if err != nil {
			return m, nil, err
		}
	case m.ID != id:
		m = memory{ID: id}
	}

	if m.Identity != identity(f.spec) {
		mismatch, err = verify(ctx, s, f, named)
		if err != nil {
			return m, nil, err
		}
		if mismatch == nil {
			m.Identity = identity(f.spec)
		}
	}

	// One that we made is recorded even if the spec has come to name another.
	refused := mismatch != nil && !created
	onlyShown := !ours && s.OnlyObserves()
	if refused || onlyShown {
		return m, mismatch, nil
	}
	return m, mismatch, record(ctx, s, m)
}

// justCreated reports whether a workspace comes of a creation that hasn't been recorded yet.
func justCreated(s *reconciler.Scope, w codersdk.Workspace) bool {
	return s.WasCreating(path(w.OwnerID, w.Name))
}

// identity stands for the fields that say which workspace is meant.
func identity(spec v1alpha1.WorkspaceParameters) string {
	return hash(spec.Name, spec.User, spec.UserReferences, spec.Template, spec.TemplateReferences,
		spec.Organization, spec.OrganizationReferences)
}

// memoryOfCreation remembers the start that our creation made as a build that we asked for.
func memoryOfCreation(ctx context.Context, s *reconciler.Scope, f facts) (memory, error) {
	first, err := firstBuild(ctx, s, f.workspace)
	if err != nil {
		return memory{}, err
	}
	f.memory = memory{ID: f.workspace.ID.String(), Asked: request{First: first, Last: first, Since: first, Unbuilt: true}}
	f.memory.Asked.Key = requestKey(f, start)
	return f.memory, nil
}

// firstBuild returns the number of the build that our creation made. If that claimed a prebuilt workspace, the builds
// of Coder's user for prebuilds came before it.
func firstBuild(ctx context.Context, s *reconciler.Scope, w codersdk.Workspace) (int32, error) {
	first := w.LatestBuild.BuildNumber
	if first == 1 {
		return first, nil
	}
	builds, err := s.Coder.WorkspaceBuilds(ctx, codersdk.WorkspaceBuildsRequest{WorkspaceID: w.ID})
	for _, b := range builds {
		if b.InitiatorID.String() != codersdk.PrebuildsSystemUserID {
			first = min(first, b.BuildNumber)
		}
	}
	return first, reconciler.Wrap(err, "list the workspace's builds")
}

// verify returns a mismatch unless the workspace has the spec's name, owner and template.
func verify(
	ctx context.Context, s *reconciler.Scope, f facts, named *target,
) (mismatch *reconciler.Problem, err error) {
	if named == nil {
		named, err = resolve(ctx, s, f.spec)
		if err != nil {
			return nil, err
		}
	}
	w := f.workspace
	if w.OwnerID == named.owner && w.TemplateID == named.template.ID && strings.EqualFold(w.Name, f.spec.Name) {
		return nil, nil
	}
	return reconciler.Problemf(v1alpha1.ReasonInvalid, msgAnother, w.FullName(), w.TemplateName), nil
}

// record stores the ID and the memory in one write, so that a crash can't part them.
func record(ctx context.Context, s *reconciler.Scope, m memory) error {
	s.Hold(m.ID)
	return s.Annotate(ctx, map[string]string{
		meta.AnnotationKeyExternalName: m.ID,
		v1alpha1.AnnotationCreating:    "",
		v1alpha1.AnnotationApplied:     m.String(),
	})
}
