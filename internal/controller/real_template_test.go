//go:build realcoder

package controller_test

import (
	"archive/tar"
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/controller/controllertest"
	"github.com/coderplane/coderplane/internal/source"
	"github.com/coderplane/coderplane/internal/source/sourcetest"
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

// realRehearsal needs no provider, and so has no agent: a version that does no harm fails only for that.
func realRehearsal(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("rehearsed")
	spec := &tpl.Spec.ForProvider
	edit := func(text string) *v1alpha1.Template {
		spec.Files = map[string]string{"main.tf": text}
		e.Apply(tpl)
		return tpl
	}
	const home = `resource "terraform_data" "home" { triggers_replace = "a" }` + "\n"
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

	spec.Test = nil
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

func filesOf(e *ct.Env, version uuid.UUID) source.Files {
	archive, _, err := e.Admin.Download(e.Context(), ct.Get(e.Admin.TemplateVersion(e.Context(), version))(e).Job.FileID)
	e.Must(err)
	files, r := source.Files{}, tar.NewReader(bytes.NewReader(archive))
	for h, err := r.Next(); err == nil; h, err = r.Next() {
		if h.Typeflag == tar.TypeReg {
			files[h.Name] = source.File{Data: ct.Get(io.ReadAll(r))(e), Mode: h.FileInfo().Mode()}
		}
	}
	e.Equal("the archive has main.tf", true, len(files["main.tf"].Data) > 0)
	return files
}
