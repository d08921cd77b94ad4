package workspaces

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/inventory"
)

// printReport prints the table, and below it what is wrong with each workspace that has a problem.
func printReport(env *cli.Env, report Report) {
	if len(report.Workspaces) == 0 {
		env.Progress("No workspace was found.")
	} else {
		printTable(env, report.Workspaces)
	}

	for _, row := range report.Workspaces {
		if row.Problem != "" {
			printParagraph(env, row.Owner+"/"+row.Name+": "+row.Problem, row.Messages)
		}
	}
	var unowned []string
	for _, object := range report.Unowned {
		unowned = append(unowned, object.Message)
	}
	printParagraph(env, string(inventory.Unowned), unowned)
}

func printTable(env *cli.Env, rows []Row) {
	table := tabwriter.NewWriter(env.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "OWNER\tNAME\tTEMPLATE\tVERSION\tSTATE\tPROBLEM")
	for _, row := range rows {
		version := row.Version
		if row.Outdated {
			version += " (outdated)"
		}
		line := fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s",
			row.Owner, row.Name, row.Template, version, row.State, cmp.Or(row.Problem, "-"))
		fmt.Fprintln(table, cli.Plain(line))
	}
	_ = table.Flush() // As for any print, nothing could be done about a failure.
}

// printParagraph prints nothing if there are no lines.
func printParagraph(env *cli.Env, heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(env.Out, "\n%s\n", env.Paint(cli.Bold, heading))
	for _, line := range lines {
		fmt.Fprintf(env.Out, "  %s\n", cli.Plain(line))
	}
}
