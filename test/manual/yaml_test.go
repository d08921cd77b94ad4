package manual

import (
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const renderEndState = "coderplane render --converged "

// composition has the function take an input, which is given as JSON.
const composition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: manual}
spec:
  compositeTypeRef: {apiVersion: coder.com/v1alpha1, kind: CoderControlPlane}
  mode: Pipeline
  pipeline: [{step: coderplane, functionRef: {name: coderplane-function}, input: %s}]
`

// checkYAML has a block checked by whatever takes it in a cluster. If the page goes on to show that it is refused, the
// check of that command is enough.
func (r reader) checkYAML(text string, showsRefusal bool) {
	isOfCoder := strings.Contains(text, "kind: CoderControlPlane\nmetadata: {name: coder,")
	switch {
	case !strings.HasPrefix(text, "apiVersion: "):
		r.write(edited, r.editStarter(text))
	case isOfCoder:
		r.write(edited, text)
	default:
		r.checkCompanion(text)
		return
	}
	if !showsRefusal {
		r.mustRender(text, edited)
	}
}

// checkCompanion checks what is applied beside the starter.
func (r reader) checkCompanion(text string) {
	const companion = "companion.yaml"
	r.write(companion, text)
	switch {
	case strings.HasPrefix(text, "apiVersion: coder.com/"):
		r.mustRender(text, running+" "+companion)
	case strings.HasPrefix(text, "apiVersion: fn.coder.com/"):
		r.write(companion, fmt.Sprintf(composition, r.toJSON(text)))
		r.mustRender(text, "examples/quickstart/xr.yaml --composition "+companion)
	case strings.Contains(text, "name: coderplane-policy"):
		r.mustRender(text, running+" --required "+companion)
		r.mustAdmit(text)
	default:
		r.mustAdmit(text)
	}
}

// editStarter lays an edit over the starter's control plane, which is its last document.
func (r reader) editStarter(edit string) string {
	const separator = "\n---\n"
	access, controlPlane, _ := strings.Cut(r.read(starter), separator)
	merged, err := jsonpatch.MergePatch(r.toJSON(controlPlane), r.toJSON(edit))
	must(r.t, err)
	text, err := yaml.JSONToYAML(merged)
	must(r.t, err)
	return access + separator + string(text)
}

func (r reader) toJSON(text string) []byte {
	content, err := yaml.YAMLToJSONStrict([]byte(text))
	must(r.t, err)
	return content
}

func (r reader) mustRender(text, arguments string) {
	if output, code := r.run(renderEndState + arguments + " >/dev/null"); code != 0 {
		r.t.Errorf("render refuses:\n%s\n%s", text, output)
	}
}

func (r reader) mustAdmit(text string) {
	objects, err := manifest.Parse([]byte(text))
	must(r.t, err)
	for _, object := range objects {
		if err := r.kube.Create(r.t.Context(), object); err != nil {
			r.t.Errorf("the API server refuses %s: %v", manifest.Name(object), err)
		}
	}
}
