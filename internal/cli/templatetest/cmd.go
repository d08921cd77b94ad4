package templatetest

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// Group has the subcommands of `coderplane template`.
type Group struct {
	Test Cmd `cmd:"" help:"Test a folder as a template's next version, and promote nothing."`
}

// Cmd tests a folder.
type Cmd struct {
	Folder string `arg:"" help:"Folder with the template's Terraform." predictor:"file"`

	Template       string `help:"Template that the folder is a version of, by its name in Coder or its resource's." placeholder:"NAME" xor:"new,config"`
	New            bool   `help:"Test a template that the cluster doesn't have yet." xor:"new"`
	ProviderConfig string `help:"With --new, the ProviderConfig of the Coder to test in. Default: the only one." placeholder:"NAME" xor:"config"`

	Variable     map[string]string `help:"Value of a Terraform variable, over the Template's. Pass no secret." mapsep:"none" placeholder:"NAME=VALUE"`
	Parameter    map[string]string `help:"Value of a parameter of the test workspace, over the Template's." mapsep:"none" placeholder:"NAME=VALUE"`
	AllowReplace []string          `help:"Terraform address that the update may destroy, beside the Template's." placeholder:"ADDRESS" sep:"none"`

	Timeout time.Duration `default:"1h" help:"How long the whole test may take. Default: ${default}." placeholder:"TIME"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Has the provider import the folder, rehearse an update to it from the active version, and check that a
workspace on it works. The files get the variables and the test of the Template whose path, or name, is the folder's.
Nothing is promoted. The provider deletes the workspace and archives the version, even if this command is killed.

The files' Terraform runs with Coder's rights, so never test those of a fork. The command needs the rights to list
Templates, and to create, get, list and delete TemplateTestRuns.

It exits with 0 if the files pass, 1 if they are refused, and 2 if they could not be tested.

Examples:

  coderplane template test templates/pod -n coder

  # A pull request that adds a template.
  coderplane template test templates/gpu -n coder --new --variable namespace=coder-workspaces`
}

// Validate refuses flags that make no sense.
func (c *Cmd) Validate() error {
	if c.Timeout < time.Second {
		return errors.New(msgShortTimeout)
	}
	if c.ProviderConfig != "" && !c.New {
		return errors.New(msgConfigNeedsNew)
	}
	return nil
}

// Run tests the folder. What doesn't parse is refused with no cluster.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	local, err := readFolder(ctx, c.Folder)
	if err != nil {
		return err
	}
	if faults := templatefiles.SyntaxErrors(local.files); len(faults) > 0 {
		return refuseSyntax(env, faults)
	}
	kube, err := env.Connect()
	if err != nil {
		return err
	}
	return c.test(ctx, env, kube, kube.Namespace, local)
}

func (c *Cmd) test(ctx context.Context, env *cli.Env, kube client.Client, namespace string, local *folder) error {
	template, err := c.findTarget(ctx, kube, namespace, local)
	if err != nil {
		return err
	}
	run, err := c.newRun(template, local)
	if err != nil {
		return err
	}
	deleteAbandoned(ctx, kube, namespace)

	// This comes first, since a request that fails may still have created the run.
	defer deleteRun(ctx, env, kube, run)
	if err := createRun(ctx, kube, run); err != nil {
		return err
	}
	if run.Spec.ForProvider.TemplateID == "" {
		env.Progress(msgTestsFirst, c.Folder, run.Name)
	} else {
		env.Progress(msgTestsNext, c.Folder, template.Spec.ForProvider.Name, run.Name)
	}

	err = follow(ctx, env, kube, run, c.Timeout)
	return conclude(env, run.Status.AtProvider.Result, err)
}
