package status

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/redact"
	"github.com/coderplane/coderplane/internal/release"
)

// A Report says how a control plane, a proxy or a provisioner is doing.
type Report struct {
	Kind      string      `json:"kind"`
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Created   metav1.Time `json:"created"`

	// Phase is that for the current spec, which the object's own may not be.
	Phase platform.Phase `json:"phase"`
	// Reason and Message give the first cause, unless it is Ready.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// LastEvent says why an object isn't applied.
	LastEvent string `json:"lastEvent,omitempty"`
	// Notes are advice, and the step of an upgrade.
	Notes []string `json:"notes,omitempty"`

	URL           string `json:"url,omitempty"`
	Image         string `json:"image,omitempty"`
	ReadyReplicas int32  `json:"readyReplicas"`
	// Support is what Coder gives the image's release, if coderplane knows that release.
	Support release.Support `json:"support,omitempty"`

	// A list of several leaves out the rest.

	Parts []Part `json:"parts,omitempty"`
	// Dependents are the proxies and provisioners that refer to it.
	Dependents []Report `json:"dependents,omitempty"`
	// Forbidden are the kinds that the user may not list.
	Forbidden []string `json:"forbidden,omitempty"`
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

func (p Part) ready() Part {
	p.Well, p.State = true, stateReady
	return p
}

func (p Part) unwell(state, message string) Part {
	p.Well, p.State, p.Message = false, state, message
	return p
}

// safe returns the parts with all their text fit to print, in any format.
func safe(parts []Part) []Part {
	for i := range parts {
		p := &parts[i]
		for _, text := range []*string{&p.Name, &p.State, &p.Summary, &p.Message, &p.LastError, &p.LastEvent} {
			*text = line(*text)
		}
		safe(p.Parts)
	}
	return parts
}

// line returns text from the cluster as one line, with no password of a URL and nothing that commands a terminal.
func line(text string) string {
	return cli.Plain(strings.Join(strings.Fields(redact.URLs(text)), " "))
}

// phrase joins those of some words that aren't empty.
func phrase(words ...string) string {
	var some []string
	for _, w := range words {
		if w != "" {
			some = append(some, w)
		}
	}
	return strings.Join(some, ", ")
}

// labelled returns a value after its label, or nothing if it is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
