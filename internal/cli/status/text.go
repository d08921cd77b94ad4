package status

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/release"
)

// A cell is padded before it is painted, since a colour's sequence takes no room.
type cell struct {
	text   string
	colour cli.Colour
}

func printRows(env *cli.Env, rows [][]cell) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(c.text))
		}
	}
	for _, row := range rows {
		var out strings.Builder
		for i, c := range row {
			text := cli.Plain(c.text)
			if c.colour != "" {
				text = env.Paint(c.colour, c.text)
			}
			out.WriteString(text + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(c.text)+3))
		}
		fmt.Fprintln(env.Out, strings.TrimRight(out.String(), " "))
	}
}

func colourOf(phase platform.Phase) cli.Colour {
	switch phase {
	case platform.PhaseReady:
		return cli.Green
	case platform.PhaseDegraded:
		return cli.Red
	}
	return cli.Yellow
}

func printTable(env *cli.Env, reports []Report, withNamespace bool) {
	var rows [][]cell
	add := func(colour cli.Colour, namespace, name, phase string, rest ...string) {
		row := []cell{{text: namespace}, {text: name}, {phase, colour}}
		for _, text := range rest {
			row = append(row, cell{text: cmp.Or(text, "-")})
		}
		if !withNamespace {
			row = row[1:]
		}
		rows = append(rows, row)
	}
	add("", "NAMESPACE", "NAME", "PHASE", "REASON", "REPLICAS", "VERSION", "URL", "AGE")
	for _, r := range reports {
		add(colourOf(r.Phase), r.Namespace, reference(r.Kind, r.Name), string(r.Phase), r.Reason,
			strconv.Itoa(int(r.ReadyReplicas)), versionOf(r), r.URL,
			duration.HumanDuration(time.Since(r.Created.Time)))
	}
	printRows(env, rows)
}

// versionOf marks a version that is out of support, since a table has no room for the warning.
func versionOf(r Report) string {
	version := names.CoderVersion(r.Image)
	if r.Support == release.Unsupported {
		return fmt.Sprintf("%s (%s)", version, r.Support)
	}
	return version
}

// A page is a tree, and below it the words that are too long for a row.
type page struct {
	env     *cli.Env
	rows    [][]cell
	details []string
}

func printTree(env *cli.Env, r Report) {
	p := &page{env: env}
	p.report(r, "", "")
	printRows(env, p.rows)
	if len(r.Forbidden) > 0 {
		p.details = append(p.details, forbidden(r.Forbidden))
	}
	for _, d := range p.details {
		fmt.Fprintf(env.Out, "\n%s\n", d)
	}
}

// report adds a composite. branch goes before its own row, and indent before those below it.
func (p *page) report(r Report, branch, indent string) {
	name, colour := r.Kind+"/"+r.Name, colourOf(r.Phase)
	p.rows = append(p.rows, []cell{{branch + name, cli.Bold}, {string(r.Phase), colour}, {text: r.URL}})
	p.explain(name, cmp.Or(r.Reason, string(r.Phase)), colour,
		append([]string{r.Message, labelled("Last event:", r.LastEvent)}, r.Notes...)...)

	n := len(r.Parts) + len(r.Dependents)
	for i, part := range r.Parts {
		branch, below := branches(indent, i, n)
		p.part(r, r.Name, part, branch, below)
	}
	for i, d := range r.Dependents {
		branch, below := branches(indent, len(r.Parts)+i, n)
		p.report(d, branch, below)
	}
}

// part adds one of a composite. owner names the nearest object above it.
func (p *page) part(of Report, owner string, part Part, branch, indent string) {
	name, title, colour := part.Name, part.Name+" of "+owner, cli.Green
	if part.Kind != "" {
		name = part.Kind + "/" + part.Name
		title, owner = name, name
	}
	if !part.Well {
		colour = cli.Yellow
		if of.Phase == platform.PhaseDegraded || part.LastError != "" {
			colour = cli.Red
		}
	}
	p.rows = append(p.rows, []cell{{text: branch + name}, {part.State, colour}, {text: part.Summary}})

	noted := func(note string) bool { return strings.Contains(note, part.Message) }
	if repeats(part.Message, of.Message) || part.Kind == "" && slices.ContainsFunc(of.Notes, noted) {
		part.Message = ""
	}
	// All that fails in a suspended Coder has the one cause.
	if of.Reason != string(platform.ReasonSuspended) {
		p.explain(title, part.State, colour,
			part.Message, labelled("Last error:", part.LastError), labelled("Last event:", part.LastEvent))
	}
	for i, child := range part.Parts {
		branch, below := branches(indent, i, len(part.Parts))
		p.part(of, owner, child, branch, below)
	}
}

// explain adds a paragraph, unless all of its lines are empty.
func (p *page) explain(title, state string, colour cli.Colour, lines ...string) {
	var body string
	for _, text := range lines {
		if text != "" {
			body += "\n  " + cli.Plain(text)
		}
	}
	if body != "" {
		p.details = append(p.details, p.env.Paint(cli.Bold, title)+": "+p.env.Paint(colour, state)+body)
	}
}

// branches returns what goes before the row of child i of n, and before the rows below that.
func branches(indent string, i, n int) (branch, below string) {
	if i == n-1 {
		return indent + "└─ ", indent + "   "
	}
	return indent + "├─ ", indent + "│  "
}
