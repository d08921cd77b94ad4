package workload

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderoptions"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// maxSettingWarnings keeps the condition short, however many keys a source of envFrom has.
const maxSettingWarnings = 10

// A settingsVerdict says what follows from the faults in extraArgs, extraEnv and envFrom.
type settingsVerdict struct {
	// refusal is for an edit that brings a setting which Coder would exit over.
	refusal error
	// keepPods takes its place if the spec was accepted before the fault showed, as when a Secret comes later. To refuse
	// that spec now would leave all its other objects uncared for.
	keepPods *plan.Cause
	warnings []string
}

// judgeSettings checks what the user set against the options of the Coder that the spec asks for.
func judgeSettings(spec Spec, facts *Facts, wanted *corev1.PodTemplateSpec) settingsVerdict {
	settings := facts.Env.Settings()
	for _, variable := range coderpod.Container(wanted).Env {
		settings.OtherNames = append(settings.OtherNames, variable.Name)
	}
	findings := coderoptions.Check(spec.Role.Command, names.CoderVersion(imageOf(wanted)), settings)

	var verdict settingsVerdict
	rejected := firstNewlyRejected(spec, facts, wanted, findings)
	switch {
	case rejected == nil:
	case spec.Composite.Unedited():
		verdict.keepPods = plan.Because(v1alpha1.ReasonInvalidSpec, "%s", rejected)
	default:
		verdict.refusal = plan.Invalid(rejected.Field, "%s", rejected.Message)
	}

	for _, finding := range findings[:min(len(findings), maxSettingWarnings)] {
		verdict.warnings = append(verdict.warnings, finding.String())
	}
	if more := len(findings) - maxSettingWarnings; more > 0 {
		verdict.warnings = append(verdict.warnings, fmt.Sprintf(msgMoreSettings, more))
	}
	return verdict
}

// firstNewlyRejected returns a setting that the wanted pods would exit over, and that the current ones don't have.
//
// What the current pods have is only warned of. They may run a build of Coder that takes it, or may have started before
// their Secret changed. Nor does a setting count that coderplane overrules, and that so reaches no pod.
func firstNewlyRejected(
	spec Spec, facts *Facts, wanted *corev1.PodTemplateSpec, findings []coderoptions.Finding,
) *coderoptions.Finding {
	if !slices.ContainsFunc(findings, func(finding coderoptions.Finding) bool { return finding.Rejected }) {
		return nil
	}
	inWanted := findingsOfTemplate(spec, facts, wanted)
	var inCurrent []coderoptions.Finding
	if facts.EverUnpaused() {
		inCurrent = findingsOfTemplate(spec, facts, &facts.Deployment.Spec.Template)
	}
	for _, finding := range findings {
		if finding.Rejected && finding.RejectedIn(inWanted) && !finding.RejectedIn(inCurrent) {
			return &finding
		}
	}
	return nil
}

func findingsOfTemplate(spec Spec, facts *Facts, template *corev1.PodTemplateSpec) []coderoptions.Finding {
	container := coderpod.Container(template)
	container.Args = container.Args[min(len(spec.Role.Args), len(container.Args)):]
	settings := env.Read(container, facts.Sources).Settings()
	return coderoptions.Check(spec.Role.Command, names.CoderVersion(imageOf(template)), settings)
}
