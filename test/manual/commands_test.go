package manual

import (
	"regexp"
	"strings"
)

var (
	// needsNoCluster matches the commands that are run. With `diff coder.yaml`, a simulation stands for the cluster.
	needsNoCluster   = regexp.MustCompile(`^coderplane (render |schema|manifests |import .*examples/|diff (\S+ )?coder\.yaml$)`)
	mentionedCommand = regexp.MustCompile("`(coderplane [^`]+)`")
)

// checkScript checks each of our commands in a block of the shell.
func (r reader) checkScript(script string) {
	for line := range strings.Lines(script) {
		for command := range strings.SplitSeq(strings.TrimSpace(line), " && ") {
			r.checkCommand(command, "...")
		}
	}
}

// checkTranscript checks a block in which each command follows a dollar sign, and is followed by its output.
func (r reader) checkTranscript(transcript string) {
	for _, exchange := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(exchange, "\n")
		if strings.Contains(line, " && ") {
			r.checkScript(line)
			continue
		}
		r.checkCommand(line, shown)
	}
}

// checkCommand runs a command of ours if it can, and otherwise has its flags parsed.
func (r reader) checkCommand(command, shown string) {
	if !strings.HasPrefix(command, "coderplane ") {
		return
	}
	if !needsNoCluster.MatchString(command) {
		r.checkFlags(command)
		return
	}

	output, code := r.run(strings.Replace(command, "diff "+edited, "diff "+running+" "+edited, 1))
	const exitOnError = 2
	failsUnshown := code >= exitOnError && !strings.HasPrefix(shown, "error: ")
	if failsUnshown || !matches(shown, output) {
		r.t.Errorf("the page shows:\n$ %s\n%s\nbut it prints:\n%s", command, shown, output)
	}
}

// checkFlags relies on the parser, which refuses an unknown subcommand or flag before it prints the help.
func (r reader) checkFlags(command string) {
	command, _, _ = strings.Cut(command, " > ")
	command, _, _ = strings.Cut(command, " # ")
	command = strings.ReplaceAll(command, "\n", " ")
	if output, code := r.run(command + " --help"); code != 0 {
		r.t.Errorf("`%s` is refused: %s", command, output)
	}
}

// matches reports whether some output is what a page shows, in which three dots stand for any text.
func matches(shown, output string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), `\.\.\.`, `.*`)
	return regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(strings.TrimSpace(output))
}
