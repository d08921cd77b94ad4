package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/redact"
)

// An Edit is what happens to one composite or claim. It is what the command prints, so it holds no secret.
type Edit struct {
	Kind         string             `json:"kind"`
	Namespace    string             `json:"namespace,omitempty"`
	Name         string             `json:"name"`
	Consequences []edit.Consequence `json:"consequences,omitempty"`
	// Objects are those with fields that change, the manifest first.
	Objects []Object `json:"objects,omitempty"`
}

// An Object is one whose fields change.
type Object struct {
	Kind   string  `json:"kind"`
	Name   string  `json:"name"`
	Fields []Field `json:"fields"`
}

// Annotations that change with every edit, and would bury the fields that someone wrote.
const (
	// functionNotes are what the function remembers between passes. The consequences say what those mean.
	functionNotes = "metadata.annotations[coder.com/"
	// kubectlNotes hold the whole manifest once more.
	kubectlNotes = "metadata.annotations[kubectl.kubernetes.io/last-applied"
)

// editOf returns what is to be printed of a pair.
func editOf(p pair) Edit {
	subject := cmp.Or(p.after.manifest, p.before.manifest)
	out := Edit{Kind: subject.GetKind(), Namespace: subject.GetNamespace(), Name: subject.GetName()}

	for _, consequence := range p.consequences() {
		consequence.Message = redact.Guess(consequence.Message)
		out.Consequences = append(out.Consequences, consequence)
	}
	out.addObject(subject, p.manifestChanges(), kubectlNotes)
	for _, obj := range p.after.objects {
		out.addObject(obj, p.changes(obj), functionNotes)
	}
	return out
}

func (e *Edit) changesNothing() bool { return len(e.Consequences) == 0 && len(e.Objects) == 0 }

// addObject adds one with its fields, but for those whose path has leftOut in it. It adds nothing if none remains.
func (e *Edit) addObject(obj *manifest.Object, fields []Field, leftOut string) {
	var shown []Field
	for _, field := range fields {
		if strings.Contains(field.Path, leftOut) {
			continue
		}
		field.Old = masked(obj.GetKind(), field.Path, field.Old)
		field.New = masked(obj.GetKind(), field.Path, field.New)
		shown = append(shown, field)
	}
	if len(shown) > 0 {
		e.Objects = append(e.Objects, Object{Kind: obj.GetKind(), Name: obj.GetName(), Fields: shown})
	}
}

// variablePath finds the name of a variable in the path of its literal value.
var variablePath = regexp.MustCompile(`\[([^\]]*)\]\.value$`)

// masked returns the value at a path in an object of some kind, as it may be shown.
func masked(kind, path string, value any) any {
	if value == nil {
		return nil
	}
	inSecret := kind == "Secret" && !strings.HasPrefix(path, "metadata.")
	if inSecret || redact.SuggestsSecret(variablePath.FindString(path), fmt.Sprint(value)) {
		return redact.Hidden
	}
	if text, isText := value.(string); isText {
		return redact.Guess(text)
	}

	// A list is masked as one text, since a flag and its value may be two of its items.
	plain := inline(value)
	hidden := redact.Guess(plain)
	if hidden == plain {
		return value
	}
	var shown any
	if err := json.Unmarshal([]byte(hidden), &shown); err != nil {
		return redact.Hidden
	}
	return shown
}

// inline returns a value as JSON on one line.
func inline(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(out.String())
}
