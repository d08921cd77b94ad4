package status

import (
	"cmp"
	"fmt"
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

const columnGap = 3

// A cell is one field of a row. Its colour may be empty.
type cell struct {
	text   string
	colour cli.Colour
}

func (c cell) width() int { return utf8.RuneCountInString(c.text) }

// printTable prints a row for each report.
func printTable(env *cli.Env, reports []Report, withNamespace bool) {
	var header []cell
	for _, title := range []string{"NAMESPACE", "NAME", "PHASE", "REASON", "REPLICAS", "VERSION", "URL", "AGE"} {
		header = append(header, cell{text: title})
	}
	rows := [][]cell{header}
	for _, report := range reports {
		rows = append(rows, tableRow(report))
	}

	if !withNamespace {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	printRows(env, rows)
}

func tableRow(report Report) []cell {
	return []cell{
		{text: report.Namespace},
		{text: reference(report.Kind, report.Name)},
		{text: string(report.Phase), colour: colourOf(report.Phase)},
		{text: cmp.Or(report.Reason, report.NotLive, "-")},
		{text: strconv.Itoa(int(report.ReadyReplicas))},
		{text: cmp.Or(versionOf(report), "-")},
		{text: cmp.Or(report.URL, "-")},
		{text: duration.HumanDuration(time.Since(report.Created.Time))},
	}
}

// versionOf marks a version that is out of support, since a table has no room for the warning.
func versionOf(report Report) string {
	version := names.CoderVersion(report.Image)
	if report.Support == release.Unsupported {
		return fmt.Sprintf("%s (%s)", version, report.Support)
	}
	return version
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

// printRows prints cells in columns. text/tabwriter can't do that, since it counts a colour's escape sequence as text.
func printRows(env *cli.Env, rows [][]cell) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], cell.width())
		}
	}

	for _, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			text := cli.Plain(cell.text)
			if cell.colour != "" {
				text = env.Paint(cell.colour, cell.text)
			}
			line.WriteString(text)
			line.WriteString(strings.Repeat(" ", widths[column]-cell.width()+columnGap))
		}
		fmt.Fprintln(env.Out, strings.TrimRight(line.String(), " "))
	}
}
