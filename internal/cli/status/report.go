package status

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/release"
)

// A Report says how a control plane, a proxy or a provisioner is doing.
type Report struct {
	Kind      string      `json:"kind"`
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Created   metav1.Time `json:"created"`

	// Phase is status.phase, unless the status is out of date, as it is after an edit that was refused.
	Phase platform.Phase `json:"phase"`
	// Reason and Message give the cause of the phase, unless that is Ready.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// NotLive is the reason for which a control plane that is Ready lacks a part of its spec, such as a template's
	// version.
	NotLive string `json:"notLive,omitempty"`
	// LastEvent says why an object isn't applied.
	LastEvent string `json:"lastEvent,omitempty"`
	// Notes are advice, and the step of an upgrade.
	Notes []string `json:"notes,omitempty"`

	URL           string `json:"url,omitempty"`
	Image         string `json:"image,omitempty"`
	ReadyReplicas int32  `json:"readyReplicas"`
	// Support is what Coder gives the image's release, if coderplane knows that release.
	Support release.Support `json:"support,omitempty"`

	// The fields below are filled in for the tree of one composite, and not for a list of several.

	Parts []Part `json:"parts,omitempty"`
	// Dependents are the proxies and provisioners that refer to it.
	Dependents []Report `json:"dependents,omitempty"`
	// Forbidden are the kinds that the user may not list.
	Forbidden []string `json:"forbidden,omitempty"`
}

// newReport returns as much of a report as the composite itself tells.
func newReport(xr *composite) Report {
	status := xr.Status
	stated := verdictOf(xr)
	report := Report{
		Kind:          xr.Kind,
		Namespace:     xr.Namespace,
		Name:          xr.Name,
		Created:       xr.CreationTimestamp,
		Phase:         platform.Phase(safeLine(string(stated.phase))),
		Reason:        safeLine(stated.reason),
		Message:       safeLine(stated.message),
		URL:           safeLine(status.AccessURL),
		Image:         safeLine(status.Image),
		ReadyReplicas: status.ReadyReplicas,
	}
	coderSynced := status.Conditions.get(platform.TypeCoderSynced)
	if stated.phase == platform.PhaseReady && coderSynced.Status == metav1.ConditionFalse {
		report.NotLive = safeLine(coderSynced.Reason)
	}
	if running, known := release.Of(names.CoderVersion(status.Image)); known {
		report.Support = running.Support
	}
	for _, conditionType := range []platform.ConditionType{platform.TypeUpgrading, platform.TypeWarnings} {
		note := status.Conditions.get(conditionType)
		if note.Status == metav1.ConditionTrue && !repeats(stated.message, note.Message) {
			report.Notes = append(report.Notes, safeLine(note.Type+": "+note.Message))
		}
	}
	return report
}

// A Part is an object, or with no Kind a group of objects such as the database.
type Part struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`

	Well bool `json:"well"`
	// State is one word, such as Ready or the reason of a condition.
	State   string `json:"state"`
	Summary string `json:"summary,omitempty"`

	// Message has the cause and the cure. LastError and LastEvent quote a container, a controller or the scheduler.
	Message   string `json:"message,omitempty"`
	LastError string `json:"lastError,omitempty"`
	LastEvent string `json:"lastEvent,omitempty"`

	Parts []Part `json:"parts,omitempty"`
}

// States that no condition gives.
const (
	stateReady       = "Ready"
	stateNotReady    = "NotReady"
	stateUnknown     = "Unknown"
	stateWaiting     = "Waiting"
	stateTerminating = "Terminating"
)

// well returns the part in a state that needs nobody's attention.
func (p Part) well(state string) Part {
	p.Well = true
	p.State = state
	return p
}

// ready returns the part in the state that most are in when they are well.
func (p Part) ready() Part { return p.well(stateReady) }

// unwell returns the part in a state that is not as it should be. The message may be empty.
func (p Part) unwell(state, message string) Part {
	p.Well = false
	p.State = state
	p.Message = message
	return p
}

// newGroup returns some parts under one name. It is in the state of the first that is unwell, if any.
func newGroup(name string, parts []Part) Part {
	group := Part{Name: name, Parts: parts}
	if i := slices.IndexFunc(parts, func(part Part) bool { return !part.Well }); i >= 0 {
		return group.unwell(parts[i].State, "")
	}
	return group.ready()
}

// sanitize makes all text of some parts, and of those below them, fit to print in any format.
func sanitize(parts []Part) {
	for i := range parts {
		part := &parts[i]
		texts := []*string{&part.Name, &part.State, &part.Summary, &part.Message, &part.LastError, &part.LastEvent}
		for _, text := range texts {
			*text = safeLine(*text)
		}
		sanitize(part.Parts)
	}
}
