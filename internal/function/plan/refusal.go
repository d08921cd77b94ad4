package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/prose"
)

const msgStillOpen = "%s. Nothing of this spec is applied, so the access that it takes away is still open: %s."

// A Refusal is an error in what someone wrote. It stops the pipeline, which leaves what runs alone.
type Refusal struct{ Cause }

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal with a formatted message.
func Refuse(reason v1alpha1.Reason, format string, a ...any) error {
	return &Refusal{Cause: *Because(reason, format, a...)}
}

// Invalid refuses a field of the spec. The message names the cure.
func Invalid(field, format string, a ...any) error {
	return Refuse(v1alpha1.ReasonInvalidSpec, "%s: %s", field, fmt.Sprintf(format, a...))
}

// StillOpen adds to a refusal that the access which the spec takes away remains. open names that access, such as a
// route or an administrator. Any other error is returned as it is.
func StillOpen(err error, open []string) error {
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused || len(open) == 0 {
		return err
	}
	return Refuse(refusal.Reason, msgStillOpen, strings.TrimSuffix(refusal.Message, "."), prose.List(open))
}
