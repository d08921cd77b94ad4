package templatetest

import (
	"errors"
	"fmt"
	"strings"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
)

const (
	exitRefused  cli.ExitCode = 1
	exitUntested cli.ExitCode = 2
)

// conclude prints a run's result, if it has one, and returns how the command ends. trouble is why the run wasn't
// followed to its completion, if it wasn't.
func conclude(env *cli.Env, result *provider.Rehearsal, trouble error) error {
	if result == nil {
		return trouble
	}
	if result.Reason == provider.ReasonPassed {
		// A version isn't promoted while its test workspace can't be deleted, so that is no pass.
		if trouble != nil {
			return fmt.Errorf(msgPassedUnclean, trouble)
		}
		printPassed(env, result)
		return nil
	}

	if trouble != nil {
		env.Warn("%v", trouble)
	}
	heading, code := "Refused", exitRefused
	if result.Reason == provider.ReasonNotRehearsed {
		heading, code = "Not tested", exitUntested
	}
	fmt.Fprintf(env.Out, "%s (%s): %s\n", env.Paint(cli.Red, heading), cli.Plain(result.Reason), cli.Plain(result.Message))
	printLines(env, "Events", result.Events)
	printLines(env, "Log", result.Log)
	return code
}

func printPassed(env *cli.Env, result *provider.Rehearsal) {
	shown := msgWorks
	if result.From != "" {
		shown = fmt.Sprintf(msgUpdateWorks, result.From)
	}
	fmt.Fprintf(env.Out, "%s: %s\n", env.Paint(cli.Green, "Passed"), cli.Plain(shown))
	if len(result.RequiredParameters) > 0 {
		env.Warn(msgNewParameters, result.RequiredParameters)
	}
}

func printLines(env *cli.Env, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(env.Out, "\n%s:\n  %s\n", heading, cli.Plain(strings.Join(lines, "\n  ")))
	}
}

// refuseSyntax ends the command as the import would have.
func refuseSyntax(env *cli.Env, faults []error) error {
	message := fmt.Sprintf(msgSyntax, errors.Join(faults...))
	return conclude(env, &provider.Rehearsal{Reason: provider.ReasonImportFailed, Message: message}, nil)
}
