package template

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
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
	if imported && (e.spec.Test != nil || e.approved()) {
		e.plan(e.create)
	}
	return err
}

func (e *external) create(ctx context.Context) error {
	req := codersdk.CreateTemplateRequest{
		Name: e.spec.Name, DisplayName: e.spec.DisplayName, Description: e.spec.Description, Icon: e.spec.Icon,
		VersionID: e.version.ID,
	}
	if e.spec.DefaultTTL != "" {
		req.DefaultTTLMillis = new(duration(v1alpha1.Duration(e.spec.DefaultTTL), 0).Milliseconds())
	}
	line := ""
	if e.spec.Test != nil {
		// Without this feature Coder would hide the template too, but never show it again.
		features, _, err := e.Coder.Features(ctx)
		if err != nil {
			return err
		}
		if line = lineUntested; slices.Contains(features, string(codersdk.FeatureTemplateRBAC)) {
			line, req.DisableEveryoneGroupAccess = lineHidden, true
		}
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
		e.plan(func(ctx context.Context) error {
			return reconciler.Wrap(e.Coder.SetArchiveTemplateVersion(ctx, e.version.ID, false), "unarchive the version")
		})
		return nil, nil
	}
	if e.spec.Test != nil {
		from, err := e.predecessor(ctx)
		if err != nil {
			return nil, err
		}
		r := e.rehearsal(from, version{e.version.ID, e.version.Name})
		switch result := e.result(r); {
		case result == nil:
			e.Waiting = e.testing()
			return r, nil
		case result.Reason != v1alpha1.ReasonPassed:
			e.Waiting = reconciler.Problemf(result.Reason, msgRefused, result.To, e.spec.Name, e.fate(), result.Message)
			return nil, nil
		}
	}
	if e.workspace != nil {
		e.Waiting = e.testing()
	} else if e.approved() {
		e.plan(e.activate)
	}
	return nil, nil
}

// predecessor is the version that people would update from. A first version that no one uses is none, or a broken one
// would stand in the way of its own repair.
func (e *external) predecessor(ctx context.Context) (version, error) {
	if e.version.ID == e.active.ID {
		return version{}, nil
	}
	if e.status.Untested {
		some, err := e.Coder.Workspaces(ctx, e.matching("", 2))
		if !slices.ContainsFunc(some.Workspaces, func(w codersdk.Workspace) bool { return w.OwnerName != e.tester() }) {
			return version{}, reconciler.Wrap(err, "list the workspaces")
		}
	}
	return e.activeVersion(), nil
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
		everyone := map[string]codersdk.TemplateRole{e.org.String(): codersdk.TemplateRoleUse}
		acl := codersdk.UpdateTemplateACL{GroupPerms: everyone}
		if err := e.Coder.UpdateTemplateACL(ctx, e.template.ID, acl); err != nil {
			return reconciler.Wrap(err, "show the template to users")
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
