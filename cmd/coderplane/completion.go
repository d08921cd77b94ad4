package main

import (
	"fmt"

	"github.com/coderplane/coderplane/internal/cli"
)

// Each script has the shell run the command with COMP_LINE set, which makes it print the candidates.
var completions = map[string]string{
	"bash": "complete -o default -C coderplane coderplane",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -C coderplane coderplane",
	"fish": "complete -c coderplane -f -a '(env COMP_LINE=(commandline -cp) coderplane)'",
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCmd) Help() string {
	return `Examples:

  # In ~/.bashrc or ~/.zshrc.
  source <(coderplane completion bash)

  coderplane completion fish > ~/.config/fish/completions/coderplane.fish`
}

func (c *completionCmd) Run(env *cli.Env) error {
	_, err := fmt.Fprintln(env.Out, completions[c.Shell])
	return err
}
