package templatefiles

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type text = map[string]string

func TestDigestSeesEveryPart(t *testing.T) {
	seen := map[string]bool{}
	for i, d := range []string{
		Digest(Files{"a": {Mode: 0o644}}, nil), Digest(Files{"a": {Mode: 0o755}}, nil), Digest(Files{"b": {Mode: 0o644}}, nil),
		Digest(Files{"a": {Mode: 0o644, Data: []byte("x")}}, nil),
		Digest(Files{"a": {Mode: 0o644}}, text{"v": ""}), Digest(Files{"a": {Mode: 0o644}}, text{"v": "1"}),
	} {
		if seen[d] {
			t.Errorf("digest %d is not new", i)
		}
		seen[d] = true
	}
}

func TestDefaults(t *testing.T) {
	files := Files{}
	for name, content := range (text{
		"main.tf": `
variable "text" { default = "a<b" }
variable "number" { default = 60 * 60 }
variable "list" { default = ["a", -1, true] }
variable "map" { default = { b = null, a = "<" } }
variable "null" { default = null }
variable "none" {}
variable "loop" { default = [for a in [1] : a] }
variable "overridden" { default = "old" }
variable "emptied" { default = "old" }
variable "typed" {
  type    = list(string)
  default = [1]
}`,
		"a_override.tf": "variable \"overridden\" { default = \"new\" }\nvariable \"emptied\" {}",
		"more.tf.json":  `{"variable": {"json": {"default": {"a": "${b}"}}, "jsonText": {"default": "x"}, "jsonNone": {}}}`,
		"bad.tf":        `variable "bad" {`,
		"module/m.tf":   `variable "inner" {}`,
	}) {
		files[name] = File{Data: []byte(content)}
	}
	want := text{
		"text": "a<b", "number": "3600", "list": `["a",-1,true]`, "map": `{"a":"\u003c","b":null}`, "null": "", "none": "",
		"overridden": "new", "emptied": "", "typed": "[1]", "json": `{"a":"${b}"}`, "jsonText": "x", "jsonNone": "",
	}
	if diff := cmp.Diff(want, Defaults(files)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"emptied", "jsonNone", "none"}, Required(files)); diff != "" {
		t.Error(diff)
	}
	files["terraform.tfvars"] = File{}
	if required := Required(files); required != nil {
		t.Errorf("%v may have their values in terraform.tfvars", required)
	}
}

func TestSyntaxErrors(t *testing.T) {
	const broken = "\nresource \"a\" \"b\" {"
	for reason, tc := range map[string]struct {
		files text
		want  []string // How each error begins.
	}{
		"what parses is not judged further": {text{"main.tf": `nonsense = var.missing`}, nil},
		"each file has its first fault":     {text{"a.tf": broken, "b.tf": "a = \nb = "}, []string{"a.tf:2,", "b.tf:1,"}},
		"JSON is Terraform too":             {text{"main.tf.json": `{"a":`}, []string{"main.tf.json: unexpected end"}},
		"Terraform reads no other files":    {text{"run.sh": broken, "old/main.tf": broken, ".x.tf": broken}, nil},
		"called modules count, once each": {
			text{"main.tf": `module "m" { source = "./m" }`, "m/a.tf": broken, "m/b.tf": `module "up" { source = "../" }`},
			[]string{"m/a.tf:2,"},
		},
		"what would overflow the stack is left to Coder": {text{"main.tf": "a = " + strings.Repeat("[", 1e5)}, nil},
	} {
		got := SyntaxErrors(Inline(tc.files, nil))
		if !slices.EqualFunc(got, tc.want, func(err error, start string) bool { return strings.HasPrefix(err.Error(), start) }) {
			t.Errorf("%s: got %q, want %q", reason, got, tc.want)
		}
	}
}

func TestDecompress(t *testing.T) {
	roundTrip := func(files Files) (Files, error) {
		compressed, err := Compress(files)
		if err != nil {
			t.Fatal(err)
		}
		return Decompress(compressed)
	}
	files := Files{"main.tf": {Data: []byte("#"), Mode: 0o644}, "a/b/run": {Data: []byte("\x00\xff"), Mode: 0o755}}
	got, err := roundTrip(files)
	if diff := cmp.Diff(files, got); diff != "" || err != nil {
		t.Errorf("%v: %s", err, diff)
	}
	if _, err := roundTrip(Files{"zeros": {Data: make([]byte, MaxContent)}}); !errors.Is(err, errUnpacksTooLarge) {
		t.Errorf("got %v for an archive over the limit", err)
	}
	if _, err := Decompress([]byte("main.tf is no archive")); err == nil {
		t.Error("got no error for what is no archive")
	}
}
