package diff

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/coderplane/coderplane/internal/cli"
)

var colours = map[Type]cli.Colour{
	Refused: cli.Red, NotReady: cli.Red, Deletes: cli.Red, Stops: cli.Red,
	Creates: cli.Green, Starts: cli.Green, Keeps: cli.Green,
}

func printText(env *cli.Env, edits []Edit) {
	for i, e := range edits {
		if i > 0 {
			fmt.Fprintln(env.Out)
		}
		fmt.Fprintln(env.Out, env.Paint(cli.Bold, e.Kind+" "+path.Join(e.Namespace, e.Name)))
		for _, c := range e.Consequences {
			fmt.Fprintln(env.Out, "  "+env.Paint(cmp.Or(colours[c.Type], cli.Yellow), indent(c.Message, "    ")))
		}
		if len(e.Consequences) == 0 {
			fmt.Fprintln(env.Out, "  Restarts nothing, and deletes nothing.")
		}
		for _, o := range e.Objects {
			fmt.Fprintf(env.Out, "\n  %s %s\n", o.Kind, cli.Plain(o.Name))
			for _, f := range o.Fields {
				fmt.Fprintln(env.Out, "    "+env.Paint(line(f)))
			}
		}
	}
}

func indent(text, by string) string { return strings.ReplaceAll(text, "\n", "\n"+by) }

func line(f Field) (cli.Colour, string) {
	old, _ := f.Old.(string)
	next, _ := f.New.(string)
	switch {
	case strings.Contains(old+next, "\n") && old != next: // A template's file, say.
		_, hunks, _ := strings.Cut(udiff.Unified("old", "new", old, next), "+++ new")
		return cli.Yellow, "~ " + f.Path + ":" + indent(strings.TrimSuffix(hunks, "\n"), "        ")
	case f.Old == nil:
		return cli.Green, "+ " + f.Path + ": " + inline(f.New)
	case f.New == nil:
		return cli.Red, "- " + f.Path + ": " + inline(f.Old)
	}
	return cli.Yellow, "~ " + f.Path + ": " + inline(f.Old) + " -> " + inline(f.New)
}
