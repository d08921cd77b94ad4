package plan

import (
	"fmt"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Refusal is an error in what someone wrote. It stops the pipeline, which leaves what runs alone.
type Refusal struct {
	Reason  v1alpha1.Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal.
func Refuse(r v1alpha1.Reason, format string, a ...any) error {
	return &Refusal{Reason: r, Message: fmt.Sprintf(format, a...)}
}

// Invalid refuses a field of the spec. The message names the cure.
func Invalid(field, format string, a ...any) error {
	return Refuse(v1alpha1.ReasonInvalidSpec, "%s: %s", field, fmt.Sprintf(format, a...))
}
