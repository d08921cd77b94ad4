package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	plain  = "apiVersion: v1\nkind: A\nspec:\n  count: 1\n  text: |\n    é\n    b\n"
	asJSON = `{"apiVersion": "v1", "kind": "A", "spec": {"count": 1, "text": "é\nb\n"}}`
)

func TestParse(t *testing.T) {
	one := &Object{Object: map[string]any{"apiVersion": "v1", "kind": "A", "spec": map[string]any{"count": int64(1), "text": "é\nb\n"}}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	type want struct {
		objects []*Object
		err     string
	}
	cases := map[string]struct {
		reason string
		args   string
		want   want
	}{
		"Windows":    {"CRLF and a BOM change nothing.", "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), want{objects: []*Object{one}}},
		"PowerShell": {"Its redirection writes UTF-16.", utf16, want{objects: []*Object{one}}},
		"Stream":     {"Empty documents are passed over.", "---\n# a\n---\n" + plain + "--- # b\n" + plain + "---\n", want{objects: []*Object{one, one}}},
		"JSON":       {"kubectl takes JSON too.", asJSON, want{objects: []*Object{one}}},
		"List":       {"kubectl get prints a List.", "apiVersion: v1\nkind: List\nitems: [" + asJSON + "]", want{objects: []*Object{one}}},
		"Merge": {
			"A key that overrides a merged one is no duplicate.",
			"apiVersion: v1\nkind: A\nspec:\n  <<: {count: 0, text: \"é\\nb\\n\"}\n  count: 1\n", want{objects: []*Object{one}},
		},
		"Duplicate":     {"One of the values would be lost. Lines count from the top.", plain + "---\n" + plain + "kind: B\n", want{err: `line 16: mapping key "kind" already defined at line 10`}},
		"DuplicateJSON": {"The same holds for JSON.", `{"kind": "A", "kind": "B"}`, want{err: `duplicate field "kind"`}},
		"OwnAlias":      {"It would never end.", plain + "a: &a [*a]\n", want{err: "line 8: the alias *a is inside its own anchor"}},
		"Latin1":        {"Bytes that aren't text are not replaced silently.", "apiVersion: v1\nkind: caf\xe9s\n", want{err: "UTF-8"}},
		"Fence":         {"A paste from a web page is explained.", "```yaml\n" + plain + "```\n", want{err: "line 1 is a Markdown fence"}},
		"Tab":           {"So is white space that looks right.", strings.Replace(plain, "  count", "\tcount", 1), want{err: "line 4 is indented with a tab"}},
		"NoBreakSpace":  {"So is a space that isn't one.", strings.Replace(plain, ": v1", ":\u00a0v1", 1), want{err: "line 1 has a no-break space"}},
		"NoKind":        {"The document is named.", plain + "---\napiVersion: v1\n", want{err: "document 2: apiVersion and kind are required"}},
		"NoObject":      {"Text is not a manifest.", "hello", want{err: "not an object"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got, err := Parse([]byte(tc.args))
			if (err == nil) != (tc.want.err == "") || (err != nil && !strings.Contains(err.Error(), tc.want.err)) {
				t.Errorf("%s\nwant error %q, got %v", tc.reason, tc.want.err, err)
			}
			if diff := cmp.Diff(tc.want.objects, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestReadDirectory(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a.yaml": plain, "b.yml": plain, "c.json": asJSON, "README.md": "Not a manifest."} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := Read(dir); err != nil || len(got) != 3 {
		t.Errorf("want 3 objects, got %d and error %v", len(got), err)
	}
}
