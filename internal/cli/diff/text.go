package diff

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/edit"
)

// colours leaves out the types that are yellow.
var colours = map[edit.Type]cli.Colour{
	edit.Refused: cli.Red, edit.NotReady: cli.Red, edit.Deletes: cli.Red, edit.Stops: cli.Red, edit.Reverts: cli.Red,
	edit.Creates: cli.Green, edit.Starts: cli.Green, edit.Keeps: cli.Green,
}

func printText(env *cli.Env, edits []Edit) {
	for i, e := range edits {
		if i > 0 {
			fmt.Fprintln(env.Out)
		}
		printEdit(env, e)
	}
}

func printEdit(env *cli.Env, e Edit) {
	fmt.Fprintln(env.Out, env.Paint(cli.Bold, e.Kind+" "+path.Join(e.Namespace, e.Name)))

	for _, consequence := range e.Consequences {
		colour := cmp.Or(colours[consequence.Type], cli.Yellow)
		fmt.Fprintln(env.Out, "  "+env.Paint(colour, indent(consequence.Message, "    ")))
	}
	if len(e.Consequences) == 0 {
		fmt.Fprintln(env.Out, "  Restarts nothing, and deletes nothing.")
	}

	for _, obj := range e.Objects {
		fmt.Fprintf(env.Out, "\n  %s %s\n", obj.Kind, cli.Plain(obj.Name))
		for _, field := range obj.Fields {
			colour, text := describeField(field)
			fmt.Fprintln(env.Out, "    "+env.Paint(colour, text))
		}
	}
}

func describeField(field Field) (cli.Colour, string) {
	oldText, _ := field.Old.(string)
	newText, _ := field.New.(string)
	// A template's file, say, is too long to show whole.
	hasChangedLines := strings.Contains(oldText+newText, "\n") && oldText != newText

	switch {
	case hasChangedLines:
		_, hunks, _ := strings.Cut(udiff.Unified("old", "new", oldText, newText), "+++ new")
		return cli.Yellow, "~ " + field.Path + ":" + indent(strings.TrimSuffix(hunks, "\n"), "        ")
	case field.Old == nil:
		return cli.Green, "+ " + field.Path + ": " + abridged(inline(field.New))
	case field.New == nil:
		return cli.Red, "- " + field.Path + ": " + abridged(inline(field.Old))
	}
	before, after := nearDifference(inline(field.Old), inline(field.New))
	return cli.Yellow, "~ " + field.Path + ": " + abridged(before) + " -> " + abridged(after)
}

// maxShown is how many characters of a value fit on a screen beside the rest.
const maxShown = 1000

func abridged(text string) string {
	if utf8.RuneCountInString(text) <= maxShown {
		return text
	}
	return fmt.Sprintf(msgAbridged, maxShown, text)
}

// nearDifference drops most of a long start that two texts share, so that abridging them can't hide the edit.
func nearDifference(a, b string) (string, string) {
	const context = maxShown / 10
	first, second := []rune(a), []rune(b)
	var shared int
	for shared < min(len(first), len(second)) && first[shared] == second[shared] {
		shared++
	}
	if shared < maxShown-context {
		return a, b
	}
	start := shared - context
	return "…" + string(first[start:]), "…" + string(second[start:])
}

// indent indents each line but the first.
func indent(text, by string) string { return strings.ReplaceAll(text, "\n", "\n"+by) }
