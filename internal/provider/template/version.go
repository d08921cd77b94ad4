package template

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// recentJobs is how far back to look for a version that has no template yet.
const recentJobs = 200

// mark is the first line of each version's message. It is how a later resource of the same
// namespace and name knows the template for its own.
func (e *external) mark() string {
	return "Managed by coderplane: " + e.Resource.GetNamespace() + "/" + e.Resource.GetName()
}

// identity judges a template by one of its versions.
func (e *external) identity(v codersdk.TemplateVersion) reconciler.Identity {
	first, _, _ := strings.Cut(v.Message, "\n")
	return reconciler.Identity{Proven: first == e.mark(), Wanted: true}
}

func (e *external) retry() string {
	return e.Resource.GetAnnotations()[v1alpha1.AnnotationRetryImport]
}

func (e *external) message() string {
	message := e.mark()
	if c := e.content; c.Revision != "" {
		message += strings.TrimRight("\nRevision: "+c.Revision+" "+c.Subject, " ")
	}
	return message + e.retryLine()
}

func (e *external) retryLine() string {
	if e.retry() == "" {
		return ""
	}
	return "\nRetry: " + e.retry()
}

// name starts with the revision, which is what people know a version by.
func (e *external) name(attempt int) string {
	name := e.content.prefix + strconv.Itoa(attempt)
	if e.content.Revision == "" {
		return name
	}
	return fmt.Sprintf("%.7s-%s", strings.TrimPrefix(e.content.Revision, "sha256:"), name)
}

// attempt returns the number in the name of a version with the current content, or 0.
func (e *external) attempt(name string) int {
	_, suffix, _ := strings.Cut(name, e.content.prefix)
	n, _ := strconv.Atoi(suffix)
	return n
}

// observeVersions makes sure that the template is ours, and finds its version with the current
// content, if any. At rest that is the active one, and the history isn't read.
func (e *external) observeVersions(ctx context.Context) (err error) {
	if e.active, err = e.Coder.TemplateVersion(ctx, e.template.ActiveVersionID); err != nil {
		return reconciler.Wrap(err, "get the active version")
	}
	if e.status.Untested = untested(e.active); e.Owns(e.identity(e.active)) {
		e.status.ID = e.template.ID.String()
		if !e.status.Untested {
			e.status.ActiveVersionID, e.status.ActiveVersion = e.active.ID.String(), e.active.Name
		}
		if e.Deleting() || e.attempt(e.active.Name) > 0 {
			e.version = &e.active
			return nil
		}
	}
	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: e.template.ID, IncludeArchived: true}
	all, err := e.Coder.TemplateVersionsByTemplate(ctx, req)
	if err != nil {
		return reconciler.Wrap(err, "list the versions")
	}
	if ours, _ := reconciler.Find(e.Scope, all, e.spec.AdoptExisting, e.identity); ours == nil && !e.imported() {
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	e.status.ID = e.template.ID.String()
	if e.version = e.latest(all); e.version != nil && e.version.Job.Status == codersdk.ProvisionerJobPending {
		// The list doesn't say whether any provisioner can take a job.
		*e.version, err = e.Coder.TemplateVersion(ctx, e.version.ID)
	}
	return reconciler.Wrap(err, "get the version")
}

func (e *external) latest(versions []codersdk.TemplateVersion) *codersdk.TemplateVersion {
	var found *codersdk.TemplateVersion
	for _, v := range versions {
		if n := e.attempt(v.Name); n > 0 && (found == nil || n > e.attempt(found.Name)) {
			found = &v
		}
	}
	return found
}

// firstVersion finds the version that a template is yet to be made from. Coder lists such versions
// nowhere, but it lists their jobs.
func (e *external) firstVersion(ctx context.Context) (*codersdk.TemplateVersion, error) {
	if id, err := uuid.Parse(e.status.PendingVersionID); err == nil {
		if v, err := e.unattached(ctx, id); err != nil || (v != nil && !e.needsAnother(*v)) {
			return v, err
		}
	}
	recent := &codersdk.OrganizationProvisionerJobsOptions{Limit: recentJobs}
	jobs, err := e.Coder.OrganizationProvisionerJobs(ctx, e.org, recent)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the import jobs")
	}
	newest := slices.IndexFunc(jobs, func(j codersdk.ProvisionerJob) bool {
		return j.Type == codersdk.ProvisionerJobTypeTemplateVersionImport && j.Input.TemplateVersionID != nil &&
			j.Metadata.TemplateID == uuid.Nil && e.attempt(j.Metadata.TemplateVersionName) > 0
	})
	if newest < 0 {
		return nil, nil
	}
	return e.unattached(ctx, *jobs[newest].Input.TemplateVersionID)
}

// unattached returns a version if it has the current content and no template, or else nil.
func (e *external) unattached(ctx context.Context, id uuid.UUID) (*codersdk.TemplateVersion, error) {
	v, err := coder.Found(e.Coder.TemplateVersion(ctx, id))
	if v == nil || (v.TemplateID != nil && *v.TemplateID != uuid.Nil) ||
		v.OrganizationID != e.org || e.attempt(v.Name) == 0 {
		return nil, reconciler.Wrap(err, "get the version")
	}
	return v, nil
}

// needsAnother reports whether the same content should be imported again: on request, or because
// the import ended for a reason other than the content.
func (e *external) needsAnother(v codersdk.TemplateVersion) bool {
	return coder.Failed(v.Job) && (interrupted(v.Job.Error) || !strings.HasSuffix(v.Message, e.retryLine()))
}

const reaped = "Coder: Build has been detected as"

// interrupted knows the words of Coder's job reaper, and of a provisioner that is shutting down.
func interrupted(jobError string) bool {
	return strings.HasPrefix(jobError, reaped) || strings.Contains(jobError, "provisioner daemon was shutdown")
}

// planImport reports whether e.version has been imported. If not, it plans the upload or says what it waits for.
func (e *external) planImport(ctx context.Context) (imported bool, err error) {
	v := e.version
	if v == nil || e.needsAnother(*v) {
		e.status.PendingVersion = ""
		// Coder keeps no version of content that it can't parse, so the status remembers the refusal.
		last := e.Resource.GetCondition(xpv2.TypeReady)
		if e.status.RefusedContent == e.content.prefix+e.retry() && last.Reason == v1alpha1.ReasonImportFailed {
			e.Waiting = &reconciler.Problem{Reason: v1alpha1.ReasonImportFailed, Message: last.Message}
		} else if e.Waiting = e.content.unavailable; e.Waiting == nil {
			e.plan(e.upload)
		}
		return false, nil
	}
	e.status.PendingVersionID, e.status.PendingVersion = v.ID.String(), v.Name
	switch status, matched := v.Job.Status, v.MatchedProvisioners; {
	case status == codersdk.ProvisionerJobSucceeded:
		return true, nil
	case coder.Failed(v.Job):
		log, err := e.Coder.ImportLog(ctx, v.ID)
		e.Waiting = e.importFailed(coder.Diagnostics(log, v.Job))
		return false, reconciler.Wrap(err, "read the import's log")
	case status == codersdk.ProvisionerJobPending && matched != nil && matched.Available == 0:
		tags := codersdk.ProvisionerKeyTags(v.Job.Tags)
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoProvisioner, e.spec.Name, tags)
	default:
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonImporting, msgImporting, e.spec.Name)
	}
	return false, nil
}

func (e *external) importFailed(why string) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonImportFailed, msgImportFailed, e.spec.Name, why)
}

func (e *external) upload(ctx context.Context) error {
	variables, err := e.variables(ctx)
	if err != nil {
		return err
	}
	file, err := e.Coder.Upload(ctx, codersdk.ContentTypeTar, bytes.NewReader(e.content.archive))
	if err != nil {
		return reconciler.Wrap(err, "upload the files")
	}
	attempt := 1
	if e.version != nil {
		attempt += e.attempt(e.version.Name)
	}
	req := codersdk.CreateTemplateVersionRequest{
		Name:               e.name(attempt),
		Message:            e.message(),
		StorageMethod:      codersdk.ProvisionerStorageMethodFile,
		FileID:             file.ID,
		Provisioner:        codersdk.ProvisionerTypeTerraform,
		ProvisionerTags:    e.spec.ProvisionerTags,
		UserVariableValues: variables,
	}
	if e.template != nil {
		req.TemplateID = e.template.ID
	}
	v, err := e.Coder.CreateTemplateVersion(ctx, e.org, req)
	if coder.Is(err, coder.Invalid) {
		e.status.RefusedContent = e.content.prefix + e.retry()
		return e.importFailed(coder.ErrorMessage(err))
	}
	if err != nil {
		return reconciler.Wrap(err, "create the version")
	}
	e.status.PendingVersionID, e.status.PendingVersion, e.status.RefusedContent = v.ID.String(), v.Name, ""
	return nil
}
