package main

import (
	"errors"
	"go/ast"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/test/fixture"
)

// A release has the facts of one version of Coder.
type release struct {
	version string
	// commands has the options of each command, by its name in internal/coderoptions.
	commands map[string][]option
	// mentioned are all variables that its code names, be they options or not.
	mentioned []string
	// skipsEmpty is true if it takes an empty variable for one that isn't set.
	skipsEmpty bool
}

func readRelease(tool string) (release, error) {
	root, err := fixture.ToolModule(tool, "github.com/coder/coder/v2")
	if err != nil {
		return release{}, err
	}
	commands, commandsErr := readCommands(root)
	mentioned, mentionedErr := mentionedVariables(root)
	skipsEmpty, serpentErr := skipsEmptyVariables(tool)
	if err := errors.Join(commandsErr, mentionedErr, serpentErr); err != nil {
		return release{}, err
	}
	_, version, _ := strings.Cut(filepath.Base(root), "@")
	return release{version: version, commands: commands, mentioned: mentioned, skipsEmpty: skipsEmpty}, nil
}

func readCommands(root string) (map[string][]option, error) {
	sdk, sdkErr := parsePackage(root, "codersdk")
	cli, cliErr := parsePackage(root, "cli")
	enterprise, enterpriseErr := parsePackage(root, "enterprise/cli")
	if err := errors.Join(sdkErr, cliErr, enterpriseErr); err != nil {
		return nil, err
	}

	numbered, numberedErr := readNumbered(cli)
	global, globalErr := cli.optionsOf("RootCmd.Command", "AgentAuth.AttachOptions")
	server, serverErr := sdk.optionsOf("DeploymentValues.Options")
	proxy, proxyErr := enterprise.optionsOf("RootCmd.proxyServer")
	provisioner, provisionerErr := enterprise.optionsOf("RootCmd.provisionerDaemonStart")
	organization, organizationErr := cli.optionsOf("OrganizationContext.AttachOptions")
	if err := errors.Join(numberedErr, globalErr, serverErr, proxyErr, provisionerErr, organizationErr); err != nil {
		return nil, err
	}

	for _, option := range server {
		if option.forProxies {
			proxy = append(proxy, option)
		}
	}
	return map[string][]option{
		"Server":      withGlobal(slices.Concat(server, numbered), global),
		"Proxy":       withGlobal(proxy, global),
		"Provisioner": withGlobal(slices.Concat(provisioner, organization), global),
	}, nil
}

func readNumbered(cli *scope) ([]option, error) {
	externalAuth, err := cli.numberedOptions("parseExternalAuthProvidersFromEnv")
	// Early releases have no numbered AI providers.
	const readsAIProviders = "readAIProvidersForPrefix"
	if err != nil || cli.functions[readsAIProviders] == nil {
		return externalAuth, err
	}
	aiProviders, err := cli.numberedOptions(readsAIProviders)
	return slices.Concat(externalAuth, aiProviders), err
}

// withGlobal adds the options that all commands have. A command's own flag hides a global one of the same name, whose
// variable is still read.
func withGlobal(own, global []option) []option {
	options := slices.Clone(own)
	for _, candidate := range global {
		if slices.ContainsFunc(own, func(o option) bool { return o.flag == candidate.flag }) {
			candidate.flag = ""
			candidate.shorthand = ""
		}
		hasVariable := slices.ContainsFunc(own, func(o option) bool { return o.env == candidate.env })
		if candidate.flag != "" || !hasVariable {
			options = append(options, candidate)
		}
	}
	return options
}

var (
	// variableName matches a whole name, and not the prefix of several.
	variableName = regexp.MustCompile(`"(CODER_[A-Z0-9_]*[A-Z0-9])["=]`)
	// onlyForDevelopers matches the paths of code that only Coder's own tests and tools run.
	onlyForDevelopers = regexp.MustCompile(`test|^(scripts|site|docs|examples)/`)
)

func mentionedVariables(root string) ([]string, error) {
	var names []string
	module := os.DirFS(root)
	err := fs.WalkDir(module, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || onlyForDevelopers.MatchString(path) {
			return err
		}
		code, err := fs.ReadFile(module, path)
		for _, match := range variableName.FindAllSubmatch(code, -1) {
			names = append(names, string(match[1]))
		}
		return err
	})
	return names, err
}

// skipsEmptyVariables reports whether a release's version of serpent compares a variable's value with the empty string.
func skipsEmptyVariables(tool string) (bool, error) {
	root, err := fixture.ToolModule(tool, "github.com/coder/serpent")
	if err != nil {
		return false, err
	}
	serpent, err := parsePackage(root, ".")
	if err != nil {
		return false, err
	}
	parseEnv, err := serpent.enter("OptionSet.ParseEnv")
	if err != nil {
		return false, err
	}
	testsForEmpty := func(e *ast.BinaryExpr) bool { return types.ExprString(e) == `envVal == ""` }
	return slices.ContainsFunc(all[*ast.BinaryExpr](parseEnv), testsForEmpty), nil
}
