package template

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A workspace needs a template, so a first version is active before its test. One of these lines ends its message
// until then: there it outlives the resource, and people see it.
const (
	lineUntested = "\nUntested"
	lineHidden   = "\nUntested, and hidden from users"
)

func untested(v codersdk.TemplateVersion) bool { return tested(v.Message) != v.Message }

func tested(message string) string {
	return strings.TrimSuffix(strings.TrimSuffix(message, lineUntested), lineHidden)
}

// planCreation takes a first version as far as the template that is made from it.
func (e *external) planCreation(ctx context.Context) (err error) {
	s := e.status
	*s = v1alpha1.TemplateObservation{
		Source: s.Source, PendingVersionID: s.PendingVersionID, RefusedContent: s.RefusedContent,
	}
	e.RemoveCondition(v1alpha1.ConditionRolledOut)
	if e.Deleting() {
		return nil
	}
	if e.version, err = e.firstVersion(ctx); err != nil {
		return err
	}
	imported, err := e.planImport(ctx)
	if !imported || (e.spec.Test == nil && !e.approved()) {
		return err
	}
	acl, err := e.restriction(ctx)
	if err != nil {
		return err
	}
	// Without a licence Coder would make a closed template too, but could never let anyone in.
	closed := acl != nil || e.spec.Test != nil
	if closed {
		if closed, err = e.canEditAccess(ctx); err != nil {
			return err
		}
	}
	if acl != nil && !closed {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgCannotRestrict, e.spec.Name, acl.Namespace, acl.Name)
		return nil
	}
	e.plan(func(ctx context.Context) error { return e.create(ctx, closed) })
	return nil
}

// create makes the template. If it is closed, Everyone has no access to it.
func (e *external) create(ctx context.Context, closed bool) error {
	req := codersdk.CreateTemplateRequest{
		Name: e.spec.Name, DisplayName: e.spec.DisplayName, Description: e.spec.Description, Icon: e.spec.Icon,
		VersionID: e.version.ID, DisableEveryoneGroupAccess: closed,
	}
	if e.spec.DefaultTTL != "" {
		req.DefaultTTLMillis = new(duration(v1alpha1.Duration(e.spec.DefaultTTL), 0).Milliseconds())
	}
	var line string
	switch {
	case e.spec.Test != nil && closed:
		line = lineHidden
	case e.spec.Test != nil:
		line = lineUntested
	}
	if err := e.endMessage(ctx, *e.version, line); err != nil {
		return err
	}
	_, err := e.Coder.CreateTemplate(ctx, e.org, req)
	return reconciler.Wrap(err, "create the template")
}

func (e *external) endMessage(ctx context.Context, v codersdk.TemplateVersion, line string) (err error) {
	if message := tested(v.Message) + line; message != v.Message {
		_, err = e.Coder.UpdateTemplateVersion(ctx, v.ID, codersdk.PatchTemplateVersionRequest{Message: &message})
	}
	return reconciler.Wrap(err, "edit the version's message")
}

// planPromotion takes the current content one step towards being active. It returns the rehearsal that this waits for.
func (e *external) planPromotion(ctx context.Context) (*rehearsal, error) {
	if e.version != nil && e.version.ID == e.active.ID && !e.status.Untested {
		e.status.PendingVersionID, e.status.PendingVersion, e.status.RefusedContent = "", "", ""
		return nil, nil
	}
	if imported, err := e.planImport(ctx); !imported {
		return nil, err
	}
	if e.version.Archived {
		e.planUnarchiving(e.version.ID)
		return nil, nil
	}
	r, err := e.promotionRehearsal(ctx)
	if err != nil {
		return nil, err
	}
	if r != nil {
		result := e.result(r)
		if result == nil {
			e.Waiting = e.testing()
			return r, nil
		}
		e.Waiting = obstacle(*result, e.spec, e.fate())
		if e.Waiting != nil {
			return nil, nil //nolint:nilerr // An obstacle is a reason to wait, and no failure of this call.
		}
	}
	if e.workspace != nil {
		e.Waiting = e.testing()
	} else if e.approved() {
		e.plan(e.activate)
	}
	return nil, nil
}

func (e *external) planUnarchiving(id uuid.UUID) {
	e.plan(func(ctx context.Context) error {
		return reconciler.Wrap(e.Coder.SetArchiveTemplateVersion(ctx, id, false), "unarchive the version")
	})
}

// promotionRehearsal returns the one that the candidate must go through, or nil if it needs none.
func (e *external) promotionRehearsal(ctx context.Context) (*rehearsal, error) {
	if e.spec.SkipRehearsal {
		return nil, nil
	}
	candidate := version{e.version.ID, e.version.Name}
	update := e.rehearsal(e.activeVersion(), candidate)
	// With no one to update, only a test has something left to show.
	var alone *rehearsal
	if e.spec.Test != nil {
		alone = e.rehearsal(version{}, candidate)
	}

	if candidate.id == e.active.ID {
		return alone, nil
	}
	// A test always updates, except from a first version that hasn't passed, which could stand in the way of its own
	// repair. And an update that has begun is finished, which spares each of its many reconciles a list of workspaces.
	if (e.spec.Test != nil && !e.status.Untested) || e.begun(update) {
		return update, nil
	}
	used, err := e.hasWorkspaces(ctx)
	if err != nil || !used {
		return alone, err
	}
	return update, nil
}

// hasWorkspaces reports whether any person has a workspace of the template.
func (e *external) hasWorkspaces(ctx context.Context) (bool, error) {
	for w, err := range e.Coder.EachWorkspace(ctx, e.matching("", 0)) {
		if err != nil {
			return false, err
		}
		if w.OwnerName != e.tester() && !w.IsPrebuild {
			return true, nil
		}
	}
	return false, nil
}

// obstacle returns why a rehearsal's result keeps its version from becoming active, or nil. An approval stands in for a
// rehearsal that couldn't be done, and never overrules one that has found a fault.
func obstacle(result v1alpha1.Rehearsal, spec v1alpha1.TemplateParameters, fate string) *reconciler.Problem {
	switch {
	case result.Reason == v1alpha1.ReasonPassed:
		return nil
	case result.Reason != v1alpha1.ReasonNotRehearsed:
		return reconciler.Problemf(result.Reason, msgRefused, result.To, spec.Name, fate, result.Message)
	case strings.TrimSpace(spec.ApprovedVersion) == result.To:
		return nil
	}
	return reconciler.Problemf(v1alpha1.ReasonAwaitingApproval, msgNotRehearsed,
		result.To, spec.Name, fate, result.To, result.Message)
}

func (e *external) testing() *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonTesting, msgTesting, e.version.Name, e.spec.Name, e.fate())
}

// fate says what people get meanwhile.
func (e *external) fate() string {
	switch {
	case !e.status.Untested:
		return msgActiveStays
	case strings.HasSuffix(e.active.Message, lineHidden):
		return msgHidden
	}
	return msgUntested
}

// approved reports whether e.version may become active. If not, it says so.
func (e *external) approved() bool {
	if e.spec.Promotion != v1alpha1.PromotionManual || strings.TrimSpace(e.spec.ApprovedVersion) == e.version.Name {
		return true
	}
	e.Waiting = reconciler.Problemf(v1alpha1.ReasonAwaitingApproval, msgAwaitingApproval, e.spec.Name, e.version.Name)
	return false
}

// activate leaves the message to the end, since that is what remembers a hidden template.
func (e *external) activate(ctx context.Context) error {
	if strings.HasSuffix(e.active.Message, lineHidden) {
		if err := e.show(ctx); err != nil {
			return err
		}
	}
	if e.version.ID != e.active.ID {
		if err := e.Coder.Promote(ctx, e.template.ID, e.version.ID); err != nil {
			return reconciler.Wrap(err, "activate the version")
		}
	}
	return e.endMessage(ctx, e.active, "")
}

// A version is one of a template's, or none.
type version struct {
	id   uuid.UUID
	name string
}
