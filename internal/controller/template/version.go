package template

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// recentJobs is how far back to look for a version that has no template yet.
const recentJobs = 200

// A step is what the current content needs next.
type step int

const (
	stepNone step = iota
	stepUpload
	stepActivate
)

// mark is the first line of each version's message. It is how a later resource of the same
// namespace and name knows the template for its own.
func (e *external) mark() string {
	return "Managed by coderplane: " + e.Resource.GetNamespace() + "/" + e.Resource.GetName()
}

// identify judges a template by one of its versions.
func (e *external) identify(v codersdk.TemplateVersion) reconciler.Identity {
	first, _, _ := strings.Cut(v.Message, "\n")
	return reconciler.Identity{Proven: first == e.mark(), Wanted: true}
}

func (e *external) retry() string {
	return e.Resource.GetAnnotations()[v1alpha1.AnnotationRetryImport]
}

func (e *external) message() string {
	if e.retry() == "" {
		return e.mark()
	}
	return e.mark() + "\nRetry: " + e.retry()
}

// attempt returns the number in the name of a version with the current content, or 0.
func (e *external) attempt(name string) int {
	suffix, ok := strings.CutPrefix(name, e.content.prefix)
	if !ok {
		return 0
	}
	n, _ := strconv.Atoi(suffix)
	return n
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
	switch v.Job.Status {
	case codersdk.ProvisionerJobSucceeded:
		return v.Archived
	case codersdk.ProvisionerJobFailed, codersdk.ProvisionerJobCanceled:
		return interrupted(v.Job.Error) || (e.retry() != "" && v.Message != e.message())
	}
	return false
}

// interrupted knows the words of Coder's job reaper, and of a provisioner that is shutting down.
func interrupted(jobError string) bool {
	return strings.HasPrefix(jobError, "Coder: Build has been detected as") ||
		strings.Contains(jobError, "provisioner daemon was shutdown")
}

// plan decides the next step for e.version, or says what it waits for.
func (e *external) plan(ctx context.Context) (err error) {
	v := e.version
	if v == nil || e.needsAnother(*v) {
		// Coder keeps no version of content that it can't parse, so the status remembers the refusal.
		last := e.Resource.GetCondition(xpv2.TypeReady)
		if e.status.RefusedContent == e.content.prefix+e.retry() && last.Reason == v1alpha1.ReasonImportFailed {
			e.Waiting = &reconciler.Problem{Reason: v1alpha1.ReasonImportFailed, Message: last.Message}
		} else {
			e.step = stepUpload
		}
		return nil
	}
	e.status.PendingVersionID = v.ID.String()
	switch status, matched := v.Job.Status, v.MatchedProvisioners; {
	case status == codersdk.ProvisionerJobSucceeded:
		e.step = stepActivate
	case status == codersdk.ProvisionerJobFailed, status == codersdk.ProvisionerJobCanceled:
		e.Waiting, err = e.failure(ctx)
	case status == codersdk.ProvisionerJobPending && matched != nil && matched.Available == 0:
		tags := codersdk.ProvisionerKeyTags(v.Job.Tags)
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoProvisioner, e.spec.Name, tags)
	default:
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonImporting, msgImporting, e.spec.Name)
	}
	return err
}

// failure quotes Terraform's errors from the log, since the job's own is seldom more than an exit status.
func (e *external) failure(ctx context.Context) (*reconciler.Problem, error) {
	log, err := e.Coder.ImportLog(ctx, e.version.ID)
	if err != nil {
		return nil, reconciler.Wrap(err, "read the import's log")
	}
	var lines []string
	for _, l := range log {
		if text := strings.Join(strings.Fields(l.Output), " "); l.Level == codersdk.LogLevelError && text != "" {
			lines = append(lines, text)
		}
	}
	return e.importFailed(strings.Join(append(lines, cmp.Or(e.version.Job.Error, "it was cancelled")), " ")), nil
}

func (e *external) importFailed(why string) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonImportFailed, msgImportFailed, e.spec.Name, why)
}

func (e *external) upload(ctx context.Context) error {
	file, err := e.Coder.Upload(ctx, codersdk.ContentTypeTar, bytes.NewReader(e.content.archive))
	if err != nil {
		return reconciler.Wrap(err, "upload the files")
	}
	attempt := 1
	if e.version != nil {
		attempt += e.attempt(e.version.Name)
	}
	req := codersdk.CreateTemplateVersionRequest{
		Name:               e.content.prefix + strconv.Itoa(attempt),
		Message:            e.message(),
		StorageMethod:      codersdk.ProvisionerStorageMethodFile,
		FileID:             file.ID,
		Provisioner:        codersdk.ProvisionerTypeTerraform,
		ProvisionerTags:    e.spec.ProvisionerTags,
		UserVariableValues: e.content.variables,
	}
	if e.template != nil {
		req.TemplateID = e.template.ID
	}
	v, err := e.Coder.CreateTemplateVersion(ctx, e.org, req)
	if coder.Is(err, coder.Invalid) {
		e.status.RefusedContent = e.content.prefix + e.retry()
		return e.importFailed(coder.Said(err))
	}
	if err != nil {
		return reconciler.Wrap(err, "create the version")
	}
	e.status.PendingVersionID, e.status.RefusedContent = v.ID.String(), ""
	return nil
}
