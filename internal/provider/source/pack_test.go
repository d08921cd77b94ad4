package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/go-containerregistry/pkg/v1/static"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

type text = map[string]string

func call(source string) string {
	return "module   \"m\" {\n source =   \"" + source + "\" # kept\n}\n"
}

func numbered(n int) text {
	files := text{"t/main.tf": ""}
	for i := range n - 1 {
		files[fmt.Sprint("t/", i)] = ""
	}
	return files
}

func TestPack(t *testing.T) {
	cases := map[string]struct {
		source, want, variables text
		err                     string
	}{
		"folders, bytes and modes survive": {
			source: text{"t/main.tf": "", "t/a/b/run": "#!", "t/logo": "\x00\xff", "other": "-> /etc/passwd"},
			want:   text{"main.tf": "", "a/b/run": "#!", "logo": "\x00\xff"},
		},
		"what the command leaves out": {
			source: text{
				"t/main.tf": "", "t/.env": "-> /out", "t/.terraform/.terraform.lock.hcl": "", "t/a/.b/c": "", "t/.terraform.lock.hcl": "",
				"t/a/.terraform.lock.hcl": "", "t/x.tfstate.backup": "", "t/x.tfstate.d/y": "", "t/a/x.auto.tfvars": "a=1",
				"t/a/terraform.tfvars": "", "t/prod.tfvars": "",
			},
			want: text{"main.tf": "", ".terraform.lock.hcl": "", "a/.terraform.lock.hcl": "", "a/terraform.tfvars": "", "prod.tfvars": ""},
		},
		"later tfvars win": {
			source: text{
				"t/main.tf": "", "t/terraform.tfvars": "a=1\nb=1\nc=1\nlist=[\"x\"]\nn=1.5", "t/terraform.tfvars.json": `{"b":true,"c":2,"m":{"k":1}}`,
				"t/a.auto.tfvars": `c="3"`,
			},
			want:      text{"main.tf": ""},
			variables: text{"a": "1", "b": "true", "c": "3", "list": `["x"]`, "n": "1.5", "m": `{"k":1}`},
		},
		"links inside are resolved": {
			source: text{"t/main.tf": "-> ../s/m.tf", "t/d": "-> ../s/d", "t/up": "-> d/../m.tf", "t/hard": "=> s/d/run", "s/m.tf": "#", "s/d/run": "#!"},
			want:   text{"main.tf": "#", "d/run": "#!", "up": "#", "hard": "#!"},
		},
		"modules outside move, and keep their places": {
			source: text{"t/main.tf": call("../m/a"), "m/a/a.tf": call("../b"), "m/a/.x": "", "m/b/b.tf": call("../a"), "m/c/c.tf": ""},
			want:   text{"main.tf": call("./coderplane-modules/m/a"), "coderplane-modules/m/a/a.tf": call("../b"), "coderplane-modules/m/b/b.tf": call("../a")},
		},
		"calls from inside, back inside, and in JSON": {
			source: text{"t/main.tf": call("./in"), "t/in/x.tf.json": `{"module": {"m": {"source": "../../m"}}}`, "m/m.tf": call("../t/back"), "t/back/b.tf": ""},
			want: text{
				"main.tf": call("./in"), "in/x.tf.json": `{"module": {"m": {"source": "../coderplane-modules/m"}}}`,
				"coderplane-modules/m/m.tf": call("../../back"), "back/b.tf": "",
			},
		},
		"a linked module calls from its real place": {
			source: text{"t/main.tf": call("./a"), "t/a": "-> ../m/a", "m/a/a.tf": call("../b"), "m/b/b.tf": ""},
			want:   text{"main.tf": call("./a"), "a/a.tf": call("../coderplane-modules/m/b"), "coderplane-modules/m/b/b.tf": ""},
		},
		"a module above the template": {
			source: text{"t/main.tf": call("../"), "m.tf": ""},
			want:   text{"main.tf": call("./coderplane-modules"), "coderplane-modules/m.tf": ""},
		},
		"the folder's name is taken": {
			source: text{"t/main.tf": call("../m"), "t/coderplane-modules": "", "m/m.tf": ""},
			want:   text{"main.tf": call("./coderplane-modules_/m"), "coderplane-modules": "", "coderplane-modules_/m/m.tf": ""},
		},
		"remote modules, uncalled ones and bad syntax are left": {
			source: text{"t/main.tf": call("a/b/c"), "t/bad.tf": "module {{", "t/example/e.tf": call("../../../x")},
			want:   text{"main.tf": call("a/b/c"), "bad.tf": "module {{", "example/e.tf": call("../../../x")},
		},
		"no folder":         {source: text{"main.tf": ""}, err: `cannot find the folder "t"`},
		"no Terraform":      {source: text{"t/a/main.tf": ""}, err: "cannot find a .tf"},
		"a module outside":  {source: text{"t/main.tf": call("../../x")}, err: "leaves the source"},
		"a missing module":  {source: text{"t/main.tf": call("../x")}, err: "leads nowhere"},
		"a link outside":    {source: text{"t/main.tf": "-> ../../x"}, err: "leaves the source"},
		"an absolute link":  {source: text{"t/main.tf": "-> /x", "x": ""}, err: "leaves the source"},
		"a hard link out":   {source: text{"t/main.tf": "=> ../x"}, err: "leaves the source"},
		"a name outside":    {source: text{"t/main.tf": "", "t/../../x": ""}, err: "leaves its folder"},
		"a loop of links":   {source: text{"t/main.tf": "-> a", "t/a": "-> main.tf"}, err: "loop"},
		"a loop of folders": {source: text{"t/main.tf": "", "t/up": "-> .."}, err: "loop"},
		"LFS":               {source: text{"t/main.tf": "", "t/a": "version https://git-lfs.github.com/spec/v1\noid"}, err: "LFS"},
		"a bool in tfvars":  {source: text{"t/main.tf": "", "t/terraform.tfvars": "a=true"}, err: `cannot use "a"`},
		"a huge number":     {source: text{"t/main.tf": "", "t/terraform.tfvars": "a=1e99999999"}, err: `cannot use "a"`},
		"broken tfvars":     {source: text{"t/main.tf": "", "t/terraform.tfvars": `a="hunter2`}, err: "correct its syntax"},
		"deep nesting":      {source: text{"t/main.tf": "a=" + strings.Repeat("[", 1000)}, err: "too deeply"},
		"too many files":    {source: numbered(templatefiles.MaxFiles + 1), err: "1024 files"},
		"too much in all":   {source: text{"t/main.tf": "#", "t/a": strings.Repeat("a", templatefiles.MaxContent)}, err: "3 MiB"},
		"too much in one":   {source: text{"t/main.tf": "", "t/a": strings.Repeat("a", templatefiles.MaxContent+1)}, err: "3 MiB"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var files templatefiles.Files
			var variables text
			l := newLayers()
			err := l.add(t.Context(), static.NewLayer(archive(c.source), "tar"))
			if err == nil {
				files, variables, err = templatefiles.Pack(t.Context(), &tree{store: l, root: l.root}, "t")
			}
			wantError(t, gitFields.fill(err), true, c.err)
			if diff := cmp.Diff([]text{c.want, c.variables}, []text{texts(t, files), variables}, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
