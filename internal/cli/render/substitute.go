package render

import (
	"fmt"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// keySubstitute is the label or annotation with which an object opts out, as one with Terraform in it must.
const keySubstitute = "kustomize.toolkit.fluxcd.io/substitute"

// substitute does to an object what Flux does after a build. Like Flux, it does nothing unless there is a variable.
// A variable with no value is an error in one of our objects, and empty in any other.
func (f *Flags) substitute(o *manifest.Object) error {
	if len(f.Substitute) == 0 || o.GetLabels()[keySubstitute] == "disabled" ||
		o.GetAnnotations()[keySubstitute] == "disabled" {
		return nil
	}
	ours := admission.Ours(o)
	text, err := manifest.Marshal(o)
	if err != nil {
		return err
	}
	out, err := envsubst.Eval(string(text), func(name string) (string, bool) {
		value, ok := f.Substitute[name]
		return value, ok || !ours
	})
	var objects []*manifest.Object
	if err == nil {
		objects, err = manifest.Parse([]byte(out))
	}
	switch {
	case err == nil && len(objects) == 1:
		o.Object = objects[0].Object
	case err == nil:
		return fmt.Errorf("cannot substitute in %s: a value ends the document", manifest.Name(o))
	case ours:
		return fmt.Errorf(msgCannotSubstitute, manifest.Name(o), err)
	}
	return nil
}
