package check

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A Review gathers what is wrong with a spec that could be composed all the same. Unlike a Checker it refuses nothing
// itself, since that depends on whether the composite runs with the mistake already.
//
// Each finding has the form "FIELD: MESSAGE". The message names the cure, and never quotes what may be a secret.
type Review struct {
	// Faults can never work.
	Faults []string
	// Doubts may work, but are most likely not what was meant.
	Doubts []string
}

// Fault notes what can never work.
func (r *Review) Fault(field, format string, args ...any) {
	r.Faults = append(r.Faults, field+": "+fmt.Sprintf(format, args...))
}

// Doubt notes a likely mistake.
func (r *Review) Doubt(field, format string, args ...any) {
	r.Doubts = append(r.Doubts, field+": "+fmt.Sprintf(format, args...))
}

// invalid notes the first complaint of one of Kubernetes' validators, in its own words.
func (r *Review) invalid(faults field.ErrorList) {
	if len(faults) > 0 {
		r.Fault(faults[0].Field, "%.400s", faults[0].ErrorBody())
	}
}

// oneOf notes a value that Kubernetes doesn't know. The schemas of its types, as an XRD has them, list no values.
func oneOf[T ~string](r *Review, field string, value T, known ...T) {
	var names []string
	for _, name := range known {
		if value == name {
			return
		}
		if name != "" {
			names = append(names, string(name))
		}
	}
	r.Fault(field, "%.64q is unknown to Kubernetes: use one of %s", value, strings.Join(names, ", "))
}

// IsLoopback reports whether a host leads back to whoever dials it.
func IsLoopback(host string) bool {
	if host == "" {
		return false
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// Dialed reviews a URL that a pod connects to. If the pod has a sidecar, that may be what listens on localhost.
func (r *Review) Dialed(field, text string, hasSidecar bool) {
	address, isURL := ParseURL(text)
	if !isURL {
		return
	}
	r.Port(field, address.Port())
	if IsLoopback(address.Hostname()) && !hasSidecar {
		r.Doubt(field, "a pod that dials %s reaches only itself: use a Service's name, or a public one", address.Hostname())
	}
}

// Port reviews that of a URL, which may have none. Go's parser takes any digits.
func (r *Review) Port(field, port string) {
	if port == "" {
		return
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		r.Fault(field, "has a port that doesn't exist: use one from 1 to 65535")
	}
}
