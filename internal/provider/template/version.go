package template

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Coder has no labels, so a version's name and message carry what must outlive the resource's status:
//
//	name     [REVISION-]HASH-ATTEMPT, where HASH identifies the content and ATTEMPT counts its imports from 1
//	message  the mark, and then lines for the revision, a retry, and a first version that is untested

// A workspace needs a template, so a first version is active before its test. One of these lines ends its message
// until it has passed.
const (
	lineUntested = "\nUntested"
	lineHidden   = "\nUntested, and hidden from users"
)

// A version refers to one of a template's versions. The zero value stands for none.
type version struct {
	id   uuid.UUID
	name string
}

func versionOf(v codersdk.TemplateVersion) version { return version{id: v.ID, name: v.Name} }

func versionOfBuild(b codersdk.WorkspaceBuild) version {
	return version{id: b.TemplateVersionID, name: b.TemplateVersionName}
}

// markOf returns the first line of the message of each version that a resource makes. It is how a later resource of
// the same namespace and name knows the template for its own.
func markOf(cr *v1alpha1.Template) string {
	return "Managed by coderplane: " + cr.Namespace + "/" + cr.Name
}

func hasMark(v codersdk.TemplateVersion, mark string) bool {
	firstLine, _, _ := strings.Cut(v.Message, "\n")
	return firstLine == mark
}

// versionMessage returns the message for a new version.
func versionMessage(f facts) string {
	message := f.mark
	if c := f.content; c.Revision != "" {
		message += strings.TrimRight("\nRevision: "+c.Revision+" "+c.Subject, " ")
	}
	return message + retryLine(f)
}

func retryLine(f facts) string {
	if f.retryImport == "" {
		return ""
	}
	return "\nRetry: " + f.retryImport
}

func withoutUntestedLine(message string) string {
	return strings.TrimSuffix(strings.TrimSuffix(message, lineUntested), lineHidden)
}

// versionName starts with the revision, which is what people know a version by.
func (c content) versionName(attempt int) string {
	name := c.prefix + strconv.Itoa(attempt)
	if c.Revision == "" {
		return name
	}
	return fmt.Sprintf("%.7s-%s", strings.TrimPrefix(c.Revision, "sha256:"), name)
}

// attempt returns the number in the name of a version with this content, or 0 for any other version.
func (c content) attempt(versionName string) int {
	_, suffix, _ := strings.Cut(versionName, c.prefix)
	n, _ := strconv.Atoi(suffix)
	return n
}

// latestOf returns the last attempt to import this content, or nil.
func (c content) latestOf(versions []codersdk.TemplateVersion) *codersdk.TemplateVersion {
	var latest *codersdk.TemplateVersion
	highest := 0
	for _, v := range versions {
		if attempt := c.attempt(v.Name); attempt > highest {
			latest = &v
			highest = attempt
		}
	}
	return latest
}
