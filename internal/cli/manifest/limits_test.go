package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const head = "apiVersion: v1\nkind: A\n"

// aliased returns a manifest with a string of 1 MiB, and some aliases of it.
func aliased(times int) string {
	return head + "a: &a " + strings.Repeat("x", 1<<20) + "\nb:\n" + strings.Repeat("- *a\n", times)
}

// laughs returns a manifest in which each of some lists has ten aliases of the one before.
func laughs(levels int) string {
	text := head + "l0: &l0 []\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 10))
	}
	return text
}

func nested(depth int, innermost string) string {
	return strings.Repeat("[", depth) + innermost + strings.Repeat("]", depth)
}

func TestLimits(t *testing.T) {
	const tooDeep, tooLong, tooMany = "more than 100 deep", "more than 32 MiB", "more than 2 million"
	cases := map[string]struct{ input, want string }{
		"FewAliases":      {aliased(2), ""},
		"LongAliases":     {aliased(3000), "line 37: it is past a limit: the input has " + tooLong},
		"AliasedAliases":  {laughs(30), tooMany},
		"Documents":       {aliased(20) + "---\n" + aliased(20), tooLong},
		"Deepest":         {head + "a: " + nested(99, ""), ""},
		"Deep":            {head + "a: " + nested(100, ""), tooDeep},
		"DeepJSON":        {`{"apiVersion": "v1", "kind": "A", "a": ` + nested(9000, "") + "}", tooDeep},
		"DeepForAParser":  {head + "a: " + nested(20000, ""), tooDeep},
		"DeepByAlias":     {head + "a: &a " + nested(60, "") + "\nb: " + nested(60, "*a"), tooDeep},
		"LongList":        {head + "a:\n" + strings.Repeat("- a\n", maxEntries), tooMany},
		"LongListInJSON":  {"[" + strings.Repeat("1,", maxEntries) + "1]", tooMany},
		"RefusedUnparsed": {"]" + strings.Repeat("a,", maxEntries+1), tooMany},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := Parse([]byte(tc.input))
			if tc.want == "" && err != nil {
				t.Errorf("want no error, got %v", err)
			}
			if tc.want != "" && (!errors.Is(err, ErrPastLimit) || !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("want %q, got %v", tc.want, err)
			}
		})
	}
}

func TestFilesShareABudget(t *testing.T) {
	var budget Budget
	file := []byte(aliased(20))
	if err := budget.CheckYAML(file); err != nil {
		t.Fatal(err)
	}
	if err := budget.CheckYAML(file); !errors.Is(err, ErrPastLimit) {
		t.Errorf("want the second file refused, got %v", err)
	}
}

// FuzzParse holds that what passes the check is within the limits as kubectl's parser reads it, and can be written and
// read again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		plain, asJSON, laughs(2), plain + "---\n" + plain, head + "a: &a [*a]", head + "items: [" + asJSON + "]",
		head + "a: &a {b: yes, c: 0o7, d: 1e3, e: 2001-01-01, f: '1:20'}\ng: {<<: *a, ? h : !!binary aGk=}",
		head + "a: \"\\x7f\\u0085 \\n\"\nb: >-\n  folded\n  text\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		objects, err := Parse(input)
		if err != nil {
			return
		}
		var total size
		for _, o := range objects {
			total.add(sizeOf(o.Object))
		}
		if err := total.check(); err != nil {
			t.Fatal(err)
		}

		out, err := Marshal(objects...)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(out)
		if diff := cmp.Diff(objects, again); err != nil || diff != "" {
			t.Fatalf("cannot read the output back: error %v: -first, +second:\n%s", err, diff)
		}
	})
}
