package workspace

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// path names a workspace that has no ID yet.
func path(owner uuid.UUID, name string) string { return owner.String() + "/" + name }

// find looks for the workspace that we know, and then for the one that the spec names.
func (e *external) find(ctx context.Context) (err error) {
	deleted, err := e.findKnown(ctx)
	if err != nil || e.workspace != nil {
		return err
	}
	if deleted && !e.enforces(v1alpha1.FieldRunning) {
		*e.status = v1alpha1.WorkspaceObservation{Status: string(codersdk.WorkspaceStatusDeleted)}
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonDeleted, msgDeleted)
		return nil
	}
	*e.status = v1alpha1.WorkspaceObservation{}
	if err := e.resolve(ctx); err != nil {
		return err
	}
	return e.findNamed(ctx, e.owner.String(), e.spec.Name)
}

// findKnown needs no input, which a deletion may lack. It reports whether someone deleted the workspace that this
// resource had.
func (e *external) findKnown(ctx context.Context) (deleted bool, err error) {
	if owner, name, ok := strings.Cut(e.Resource.GetAnnotations()[v1alpha1.AnnotationCreating], "/"); ok {
		if err := e.findNamed(ctx, owner, name); err != nil || e.workspace != nil {
			return false, err
		}
	}
	known := meta.GetExternalName(e.Resource)
	recorded := known != ""
	if !recorded && e.OnlyObserves() && e.memory.Identity == e.identity() {
		known = e.memory.ID
	}
	id, err := uuid.Parse(known)
	if err != nil {
		if recorded && !e.Deleting() {
			return false, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNotAnID, known)
		}
		return false, nil
	}
	w, err := e.Coder.Workspace(ctx, id)
	deleted = recorded && coder.WasDeleted(err) && e.memory.ID == id.String()
	e.workspace, err = coder.Found(w, err)
	return deleted, reconciler.Wrap(err, "get the workspace")
}

func (e *external) findNamed(ctx context.Context, owner, name string) (err error) {
	e.workspace, err = coder.Found(e.Coder.WorkspaceByOwnerAndName(ctx, owner, name, codersdk.WorkspaceOptions{}))
	return reconciler.Wrap(err, "get the workspace")
}

// made reports whether the workspace comes of a creation that hasn't been recorded yet.
func (e *external) made() bool { return e.WasCreating(path(e.workspace.OwnerID, e.workspace.Name)) }

// identity stands for the fields that say which workspace is meant.
func (e *external) identity() string {
	s := e.spec
	return hash(s.Name, s.User, s.UserReferences, s.Template, s.TemplateReferences,
		s.Organization, s.OrganizationReferences)
}

// claim records the workspace as ours, or refuses it. It is held against the spec's names only when either is new, so
// that a poll looks up no user or template, and a rename in Coder does no harm.
func (e *external) claim(ctx context.Context) error {
	w, id := e.workspace, e.workspace.ID.String()
	ours := e.made() || e.Owns(reconciler.Identity{ID: id})
	if !ours && !e.spec.AdoptExisting && !e.OnlyObserves() {
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, w.FullName())
	}
	if e.made() && e.memory.ID != id {
		first, err := e.firstBuild(ctx)
		if err != nil {
			return err
		}
		e.memory = memory{ID: id, Asked: request{First: first, Last: first, Since: first, Unbuilt: true}}
		e.memory.Asked.Key = e.key(start)
	}
	if e.memory.ID != id || e.memory.Identity != e.identity() {
		// One that we made is recorded even if the spec has come to name another.
		if err := e.verify(ctx); err != nil || (e.Waiting != nil && !e.made()) {
			return err
		}
	}
	if !ours && e.OnlyObserves() {
		return nil
	}
	return e.record(ctx)
}

// firstBuild returns the number of the build that our creation made. If that claimed a prebuilt workspace, the builds
// of Coder's user for prebuilds came before it.
func (e *external) firstBuild(ctx context.Context) (int32, error) {
	first := e.workspace.LatestBuild.BuildNumber
	if first == 1 {
		return first, nil
	}
	builds, err := e.Coder.WorkspaceBuilds(ctx, codersdk.WorkspaceBuildsRequest{WorkspaceID: e.workspace.ID})
	for _, b := range builds {
		if b.InitiatorID.String() != codersdk.PrebuildsSystemUserID {
			first = min(first, b.BuildNumber)
		}
	}
	return first, reconciler.Wrap(err, "list the workspace's builds")
}

// record stores the ID and the memory in one write, so that a crash can't part them.
func (e *external) record(ctx context.Context) error {
	return e.Annotate(ctx, map[string]string{
		meta.AnnotationKeyExternalName: e.memory.ID,
		v1alpha1.AnnotationCreating:    "",
		v1alpha1.AnnotationApplied:     e.memory.String(),
	})
}

// verify remembers that the workspace has the spec's name, owner and template, or says that it hasn't.
func (e *external) verify(ctx context.Context) error {
	if err := e.resolve(ctx); err != nil {
		return err
	}
	w := e.workspace
	if w.OwnerID != e.owner || w.TemplateID != e.template.ID || !strings.EqualFold(w.Name, e.spec.Name) {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgAnother, w.FullName(), w.TemplateName)
		return nil
	}
	if e.memory.ID != w.ID.String() {
		e.memory = memory{ID: w.ID.String()}
	}
	e.memory.Identity = e.identity()
	return nil
}

// resolve looks up the owner and the template.
func (e *external) resolve(ctx context.Context) error {
	if e.template.ID != uuid.Nil {
		return nil
	}
	name, err := e.User(ctx, e.spec.User, e.spec.UserReferences)
	if err != nil {
		return err
	}
	owner, err := e.Coder.User(ctx, name)
	if coder.Is(err, coder.NotFound) {
		return reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoUser, name)
	}
	if err != nil {
		return reconciler.Wrap(err, "get the owner")
	}
	e.owner = owner.ID
	return e.resolveTemplate(ctx)
}

func (e *external) resolveTemplate(ctx context.Context) error {
	name, err := e.Template(ctx, e.spec.Template, e.spec.TemplateReferences)
	if err != nil {
		return err
	}
	e.template, err = e.FindTemplate(ctx, name, e.spec.Organization, e.spec.OrganizationReferences)
	return err
}

// pin returns the version that the spec names.
func (e *external) pin(ctx context.Context, t codersdk.Template) (v *codersdk.TemplateVersion, err error) {
	name := e.spec.TemplateVersion
	if id, ok := coder.AsID(name); ok {
		v, err = coder.Found(e.Coder.TemplateVersion(ctx, id))
	} else {
		v, err = coder.Found(e.Coder.TemplateVersionByOrganizationAndName(ctx, t.OrganizationID, t.Name, name))
	}
	switch {
	case err != nil:
		return nil, reconciler.Wrap(err, "get the pinned version")
	case v == nil || v.TemplateID == nil || *v.TemplateID != t.ID:
		return nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoVersion, t.Name, name)
	case v.Archived: // Coder would answer with a 500.
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgArchived, name, t.Name)
	}
	return v, nil
}
