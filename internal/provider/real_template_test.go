//go:build realcoder

package provider_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"golang.org/x/mod/semver"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/source"
	"github.com/coderplane/coderplane/internal/provider/source/sourcetest"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

func variablesOf(e *ct.Env, version uuid.UUID) map[string]string {
	values := map[string]string{}
	for _, v := range ct.Get(e.Admin.TemplateVersionVariables(e.Context(), version))(e) {
		values[v.Name] = v.Value
	}
	return values
}

func activeVersion(tpl *v1alpha1.Template) uuid.UUID {
	return uuid.MustParse(tpl.Status.AtProvider.ActiveVersionID)
}

// Coder itself would give each variable the value that it has in the active version.
func realVariables(e *ct.Env) {
	tpl := ct.Template("variables")
	spec := &tpl.Spec.ForProvider
	declare := func(image, sizes string) {
		spec.Files = map[string]string{"main.tf": `
variable "image" { default = "` + image + `" }
variable "sizes" {
  type    = list(number)
  default = ` + sizes + `
}
variable "given" { default = "by default" }
variable "needed" {}`}
	}
	declare("old", "[1]")
	spec.Variables = []v1alpha1.TemplateVariable{{Name: "needed", Value: "yes"}, {Name: "given", Value: "by the spec"}}
	e.Ready(tpl)
	declare("new", "[1, 2]")
	spec.Variables = spec.Variables[:1]
	e.Ready(tpl)
	want := map[string]string{"image": "new", "sizes": "[1,2]", "given": "by default", "needed": "yes"}
	e.Equal("the variables", want, variablesOf(e, activeVersion(tpl)))
	spec.Variables = nil
	e.Expect(e.Apply(tpl), v1alpha1.ReasonImportFailed, "needed")
}

func realSettings(e *ct.Env) {
	tpl := ct.Template("settings")
	tpl.Spec.ForProvider.TemplateSettings = ct.AllSettings()
	e.Expect(e.Apply(tpl), v1alpha1.ReasonNotEntitled, "allowUserAutostart, allowUserAutostop, autostartRequirement, "+
		"autostopRequirement, failureTTL, timeTilDormant, timeTilDormantAutoDelete, requireActiveVersion, "+
		"deprecationMessage, maxPortShareLevel without")
	e.Expect(tpl, v1alpha1.ReasonNotEntitled)
	e.Equal("writes", 1, e.Count(http.MethodPatch, tpl.Status.AtProvider.ID))

	// Those that need no licence are in force already.
	all := ct.AllSettings()
	tpl.Spec.ForProvider.TemplateSettings = v1alpha1.TemplateSettings{
		ActivityBump: all.ActivityBump, CORSBehavior: all.CORSBehavior, UseClassicParameterFlow: all.UseClassicParameterFlow,
		AllowUserCancelWorkspaceJobs: all.AllowUserCancelWorkspaceJobs,
	}
	e.ExpectRest(e.Apply(tpl))
	e.Equal("writes", 1, e.Count(http.MethodPatch, tpl.Status.AtProvider.ID))
}

// homeTF has a resource that outlasts a stop, and that a change of "a" replaces.
const homeTF = `resource "terraform_data" "home" { triggers_replace = "a" }` + "\n"

// homeOf returns the ID of that resource in a workspace's state.
func homeOf(e *ct.Env, workspace uuid.UUID) string {
	w := ct.Get(e.Admin.Workspace(e.Context(), workspace))(e)
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes struct{ ID string } }
		}
	}
	e.Must(json.Unmarshal(ct.Get(e.Admin.WorkspaceBuildState(e.Context(), w.LatestBuild.ID))(e), &state))
	for _, r := range state.Resources {
		if r.Name == "home" {
			return r.Instances[0].Attributes.ID
		}
	}
	e.Fatal("the workspace has no home")
	return ""
}

// realRehearsal needs no provider, and so has no agent: a version that does no harm fails only for that.
func realRehearsal(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("rehearsed")
	spec := &tpl.Spec.ForProvider
	edit := func(text string) *v1alpha1.Template {
		spec.Files = map[string]string{"main.tf": text}
		e.Apply(tpl)
		return tpl
	}
	const home = homeTF
	e.Expect(edit(home), ct.Available)
	first := activeVersion(tpl)
	theirs := ct.Get(e.Admin.CreateUserWorkspace(ctx, codersdk.Me, codersdk.CreateWorkspaceRequest{TemplateVersionID: first, Name: "theirs"}))(e)
	awaitBuild(e, theirs.LatestBuild.ID)

	spec.Test, spec.KeepVersions = &v1alpha1.TemplateTest{}, new(int32(0))
	renamed := strings.Replace(home, "home", "data", 1)
	for _, tc := range [][]string{
		{strings.Replace(home, `"a"`, `"b"`, 1), v1alpha1.ReasonDestroysData, "destroys terraform_data.home,"},
		{renamed + "moved {\n from = terraform_data.home\n to = terraform_data.data\n}", v1alpha1.ReasonTestFailed, "has no agent"},
		{home + "resource \"terraform_data\" \"b\" {\n provisioner \"local-exec\" { command = \"echo no luck; false\" }\n}", v1alpha1.ReasonTestFailed, "Output: no luck"},
	} {
		e.Expect(edit(tc[0]), tc[1], tc[2])
		e.Equal("the active version", first, activeVersion(tpl))
	}
	all := ct.Get(e.Admin.Workspaces(ctx, codersdk.WorkspaceFilter{Template: "rehearsed"}))(e)
	e.Equal("workspaces", 1, all.Count)

	spec.Test, spec.SkipRehearsal = nil, true
	e.ExpectRest(edit(renamed))
	e.Equal("the counts", &v1alpha1.WorkspaceCounts{Outdated: 1}, tpl.Status.AtProvider.Workspaces)
	kept := ct.Get(e.Admin.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{TemplateID: theirs.TemplateID}))(e)
	e.Equal("versions that aren't archived", 2, len(kept))
}

// realPush holds a folder of a repository against what `coder templates push` makes of it.
func realPush(e *ct.Env) {
	ctx, repository := e.Context(), sourcetest.NewGit(e)
	e.Sources = &source.Fetcher{}
	repository.Commit("Add two templates", map[string]string{
		"plain/main.tf":             "variable \"a\" {}\nvariable \"b\" {}\nvariable \"c\" { type = list(string) }\n",
		"plain/terraform.tfvars":    "a = \"first\"\nb = 1\nc = [\"x\"]\n",
		"plain/z.auto.tfvars.json":  `{"b": "second"}`,
		"plain/other.tfvars":        `a = "ignored"`,
		"plain/.terraform.lock.hcl": "",
		"plain/.env":                "hidden",
		"plain/.github/ci.yaml":     "hidden",
		"plain/terraform.tfstate":   "{}",
		"plain/files/.bashrc":       "nested",
		"plain/files/x.tfvars":      `a = "nested"`,
		"plain/files/start.sh":      "#!/bin/sh",
		"plain/files/logo.png":      "\x89PNG\x00\xff",
		"team/modular/main.tf":      `module "home" { source = "../../modules/home" }`,
		"modules/home/main.tf":      `module "disk" { source = "../disk" }`,
		"modules/disk/main.tf":      `resource "terraform_data" "disk" { input = file("${path.module}/size.txt") }`,
		"modules/disk/size.txt":     "10Gi",
	})
	secret := map[string]string{}
	for key, value := range repository.Secret() {
		secret[key] = string(value)
	}
	e.PutSecret("git", secret)
	fromGit := func(name, path string) *v1alpha1.Template {
		tpl := ct.Template(name)
		tpl.Spec.ForProvider.Files = nil
		tpl.Spec.ForProvider.Git = &v1alpha1.GitSource{URL: repository.URL, Path: path, CredentialsSecretRef: &v1alpha1.Reference{Name: "git"}}
		e.ExpectRest(e.Apply(tpl))
		return tpl
	}
	ours := activeVersion(fromGit("from-git", "plain"))
	fromGit("modular", "team/modular")

	// Coder takes 12 uploads a minute from each account, and the command doesn't wait as the provider does.
	e.Ready(ct.User("pusher"))
	cmd := exec.Command(tool(e, "CODER"), "templates", "push", "pushed", "--yes", "--directory", filepath.Join(repository.Dir, "plain"))
	cmd.Env = []string{"HOME=" + e.TempDir(), "CODER_URL=" + e.Admin.URL.String(), "CODER_SESSION_TOKEN=" + e.SignIn(ct.PasswordSecret)}
	if out, err := cmd.CombinedOutput(); err != nil {
		e.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	pushed := ct.Get(e.Admin.TemplateByName(ctx, ct.Get(e.Admin.OrganizationID(ctx, ""))(e), "pushed"))(e).ActiveVersionID
	e.Equal("the variables", variablesOf(e, pushed), variablesOf(e, ours))
	e.Equal("the files", filesOf(e, pushed), filesOf(e, ours))
}

func filesOf(e *ct.Env, version uuid.UUID) templatefiles.Files {
	archive, _, err := e.Admin.Download(e.Context(), ct.Get(e.Admin.TemplateVersion(e.Context(), version))(e).Job.FileID)
	e.Must(err)
	files, r := templatefiles.Files{}, tar.NewReader(bytes.NewReader(archive))
	for h, err := r.Next(); err == nil; h, err = r.Next() {
		if h.Typeflag == tar.TypeReg {
			files[h.Name] = templatefiles.File{Data: ct.Get(io.ReadAll(r))(e), Mode: h.FileInfo().Mode()}
		}
	}
	e.Equal("the archive has main.tf", true, len(files["main.tf"].Data) > 0)
	return files
}

// offerCoderProvider returns the setting that has Terraform take Coder's provider from $CODER_PROVIDER, with no registry.
func offerCoderProvider(t *testing.T) string {
	mirror := t.TempDir()
	folder := filepath.Join(mirror, "registry.terraform.io/coder/coder/2.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	config := filepath.Join(mirror, "terraformrc")
	for _, err := range []error{
		os.MkdirAll(folder, 0o755),
		os.Symlink(tool(t, "CODER_PROVIDER"), filepath.Join(folder, "terraform-provider-coder_v2.0.0")),
		os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n filesystem_mirror { path = %q }\n}", mirror), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return "TF_CLI_CONFIG_FILE=" + config
}

// TestRealUpdates has a server of its own, since it needs other settings. No one signs in to the external auth provider,
// so nothing answers at its address.
func TestRealUpdates(t *testing.T) {
	server := startCoder(t)
	server.start(offerCoderProvider(t),
		"CODER_EXTERNAL_AUTH_0_ID=forge", "CODER_EXTERNAL_AUTH_0_TYPE=forge",
		"CODER_EXTERNAL_AUTH_0_CLIENT_ID=id", "CODER_EXTERNAL_AUTH_0_CLIENT_SECRET=none",
		"CODER_EXTERNAL_AUTH_0_AUTH_URL="+server.url+"/forge", "CODER_EXTERNAL_AUTH_0_TOKEN_URL="+server.url+"/forge")
	operator := ct.NewReal(t, server.url, provider.Kinds...)
	operator.Ready(ct.OperatorAccess())

	for _, part := range []struct {
		name string
		run  func(*ct.Env)
	}{
		{"DefaultRehearsal", realDefaultRehearsal},
		{"ExternalAuth", realExternalAuth},
		{"WorkspaceExternalAuth", realWorkspaceExternalAuth},
		{"PinnedMove", realPinnedMove},
	} {
		t.Run(part.name, func(t *testing.T) {
			e := ct.NewReal(t, server.url, provider.Kinds...)
			e.UseToken(operator.Stored(ct.Config, v1alpha1.KeyToken))
			part.run(e)
		})
	}
}

const (
	coderProviderTF = "terraform {\n required_providers {\n coder = { source = \"coder/coder\" }\n }\n}\n"
	externalAuthTF  = `data "coder_external_auth" "forge" { id = "forge" }` + "\n"

	// Neither parameter has a default. One has options, and a preset has a value for the other.
	parametersTF = `
data "coder_parameter" "region" {
  name = "region"
  option {
    name  = "Europe"
    value = "eu"
  }
}
data "coder_parameter" "repository" { name = "repository" }
data "coder_workspace_preset" "usual" {
  name       = "usual"
  parameters = { repository = "platform" }
}
`
)

func withMainTF(e *ct.Env, tpl *v1alpha1.Template, text string) *v1alpha1.Template {
	tpl.Spec.ForProvider.Files = map[string]string{"main.tf": coderProviderTF + text}
	e.Apply(tpl)
	return tpl
}

// realDefaultRehearsal has no test in its spec.
func realDefaultRehearsal(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("by-default")
	e.Expect(withMainTF(e, tpl, parametersTF+homeTF), ct.Available)
	first := activeVersion(tpl)
	theirs := ct.Get(e.Admin.CreateUserWorkspace(ctx, codersdk.Me, codersdk.CreateWorkspaceRequest{
		TemplateVersionID: first, Name: "theirs",
		RichParameterValues: []codersdk.WorkspaceBuildParameter{{Name: "region", Value: "eu"}, {Name: "repository", Value: "mine"}},
	}))(e)
	awaitBuild(e, theirs.LatestBuild.ID)

	replaced := strings.Replace(homeTF, `"a"`, `"b"`, 1)
	e.Expect(withMainTF(e, tpl, parametersTF+replaced), v1alpha1.ReasonDestroysData, "destroys terraform_data.home,")
	e.Equal("the active version", first, activeVersion(tpl))

	e.ExpectRest(withMainTF(e, tpl, parametersTF+homeTF+"# harmless"))
	tester := ct.Get(e.Admin.Users(ctx, codersdk.UsersRequest{Search: "coderplane-test-"}))(e).Users[0]
	e.Equal("the test user", []any{codersdk.LoginTypeGithub, codersdk.UserStatusDormant}, []any{tester.LoginType, tester.Status})

	const freeText = `data "coder_parameter" "ticket" { name = "ticket" }`
	e.Expect(withMainTF(e, tpl, parametersTF+homeTF+freeText), v1alpha1.ReasonAwaitingApproval, "ticket", "add approvedVersion: ")
	tpl.Spec.ForProvider.ApprovedVersion = tpl.Status.AtProvider.PendingVersion
	e.ExpectRest(e.Apply(tpl))
	e.Equal("the counts", &v1alpha1.WorkspaceCounts{Outdated: 1}, tpl.Status.AtProvider.Workspaces)
}

func realExternalAuth(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("external-auth")

	// No agent runs here, so a first version that is built as it should be is refused for that alone.
	tpl.Spec.ForProvider.Test = &v1alpha1.TemplateTest{}
	e.Expect(withMainTF(e, tpl, externalAuthTF+parametersTF+homeTF), v1alpha1.ReasonTestFailed, "has no agent")

	// The person has no token either, so their workspace is older than the need for one.
	tpl.Spec.ForProvider.Test = nil
	e.Expect(withMainTF(e, tpl, homeTF), ct.Available)
	req := codersdk.CreateWorkspaceRequest{TemplateVersionID: activeVersion(tpl), Name: "older"}
	awaitBuild(e, ct.Get(e.Admin.CreateUserWorkspace(ctx, codersdk.Me, req))(e).LatestBuild.ID)
	e.Expect(withMainTF(e, tpl, externalAuthTF+homeTF), ct.Available)

	e.Expect(withMainTF(e, tpl, externalAuthTF+strings.Replace(homeTF, `"a"`, `"b"`, 1)), v1alpha1.ReasonDestroysData)
	e.ExpectRest(withMainTF(e, tpl, externalAuthTF+homeTF+"# harmless"))
	e.Equal("the counts", &v1alpha1.WorkspaceCounts{Outdated: 1}, tpl.Status.AtProvider.Workspaces)
}

func realWorkspaceExternalAuth(e *ct.Env) {
	e.Expect(withMainTF(e, ct.Template("signed-in"), externalAuthTF+homeTF), ct.Available)
	cr := settleBuilds(e, ct.Workspace("signed-in", codersdk.Me, "signed-in"))
	if semver.Compare(e.Version, "v2.34.18") < 0 {
		e.Expect(cr, ct.Available)
		return
	}
	e.Expect(cr, v1alpha1.ReasonExternalAuthRequired, `["forge"]`, "ask the owner")
}
