package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
)

// A page has the rows of a tree, and below them a paragraph for each message that is too long for a row.
type page struct {
	env        *cli.Env
	rows       [][]cell
	paragraphs []string
}

// A branch has the lines that are drawn to the left of a node of the tree. That of the root is empty.
type branch struct {
	// own goes before the node's row, and below before the rows of its children.
	own, below string
}

// child returns the branch of one of a node's children.
func (b branch) child(index, count int) branch {
	if index == count-1 {
		return branch{own: b.below + "└─ ", below: b.below + "   "}
	}
	return branch{own: b.below + "├─ ", below: b.below + "│  "}
}

func printTree(env *cli.Env, report Report) {
	p := &page{env: env}
	p.addReport(report, branch{})
	if len(report.Forbidden) > 0 {
		p.paragraphs = append(p.paragraphs, forbiddenMessage(report.Forbidden))
	}

	printRows(env, p.rows)
	for _, paragraph := range p.paragraphs {
		fmt.Fprintf(env.Out, "\n%s\n", paragraph)
	}
}

// addReport adds a composite, with its parts and its dependents.
func (p *page) addReport(report Report, at branch) {
	name := report.Kind + "/" + report.Name
	colour := colourOf(report.Phase)
	p.rows = append(p.rows, []cell{
		{text: at.own + name, colour: cli.Bold},
		{text: string(report.Phase), colour: colour},
		{text: report.URL},
	})

	lines := []string{report.Message, labelled("Last event:", report.LastEvent)}
	lines = append(lines, report.Notes...)
	p.addParagraph(name, cmp.Or(report.Reason, string(report.Phase)), colour, lines...)

	children := len(report.Parts) + len(report.Dependents)
	for i, part := range report.Parts {
		p.addPart(report, report.Name, part, at.child(i, children))
	}
	for i, dependent := range report.Dependents {
		p.addReport(dependent, at.child(len(report.Parts)+i, children))
	}
}

// addPart adds a part of a report, with those below it. owner names the nearest object above it, since a group's name
// alone, such as Source, would not tell the reader of its paragraph whose it is.
func (p *page) addPart(report Report, owner string, part Part, at branch) {
	name := part.Name
	title := part.Name + " of " + owner
	if part.Kind != "" {
		name = part.Kind + "/" + part.Name
		title = name
		owner = name
	}
	colour := colourOfPart(report, part)
	p.rows = append(p.rows, []cell{
		{text: at.own + name},
		{text: part.State, colour: colour},
		{text: part.Summary},
	})

	message := part.Message
	if saysAlready(report, part) {
		message = ""
	}
	// All that is unwell in a suspended Coder has the one cause, which the report gives.
	if report.Reason != string(platform.ReasonSuspended) {
		lastError := labelled("Last error:", part.LastError)
		lastEvent := labelled("Last event:", part.LastEvent)
		p.addParagraph(title, part.State, colour, message, lastError, lastEvent)
	}

	for i, child := range part.Parts {
		p.addPart(report, owner, child, at.child(i, len(part.Parts)))
	}
}

// addParagraph adds one with a heading, unless all of its lines are empty.
func (p *page) addParagraph(title, state string, colour cli.Colour, lines ...string) {
	var body strings.Builder
	for _, line := range lines {
		if line != "" {
			body.WriteString("\n  " + cli.Plain(line))
		}
	}
	if body.Len() == 0 {
		return
	}
	heading := p.env.Paint(cli.Bold, title) + ": " + p.env.Paint(colour, state)
	p.paragraphs = append(p.paragraphs, heading+body.String())
}

// saysAlready reports whether the paragraph of a report has what the message of one of its parts says.
func saysAlready(report Report, part Part) bool {
	if repeats(part.Message, report.Message) {
		return true
	}
	isGroup := part.Kind == ""
	quotesMessage := func(note string) bool { return strings.Contains(note, part.Message) }
	return isGroup && slices.ContainsFunc(report.Notes, quotesMessage)
}

func colourOfPart(report Report, part Part) cli.Colour {
	switch {
	case part.Well:
		return cli.Green
	case report.Phase == platform.PhaseDegraded, part.LastError != "":
		return cli.Red
	}
	return cli.Yellow
}
