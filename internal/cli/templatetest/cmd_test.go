package templatetest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

type (
	text   = map[string]string
	status = provider.TemplateTestRunStatus
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// repository returns a folder with some files. A text that begins with "-> " is a link.
func repository(t *testing.T, files text) string {
	top := filepath.Join(t.TempDir(), "repository")
	files[".git/config"] = "token"
	for name, content := range files {
		path := filepath.Join(top, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(0, os.Symlink(target, path))
		} else {
			must(0, os.WriteFile(path, []byte(content), 0o755))
		}
	}
	return top
}

func TestReadFolder(t *testing.T) {
	top := repository(t, text{
		"templates/pod/main.tf": `module "home" { source = "../../modules/home" }`, "modules/home/main.tf": "",
		"templates/pod/terraform.tfvars": `image = "a"`, "templates/pod/.terraform/big": "", "templates/pod/run": "-> ../run",
		"templates/run": "#!", "unrelated": "",
	})
	got := must(readFolder(t.Context(), filepath.Join(top, "templates", "pod")))
	want := []any{"pod", "templates/pod", []string{"coderplane-modules/modules/home/main.tf", "main.tf", "run"}, text{"image": "a"}, "#!"}
	names := slices.Sorted(maps.Keys(got.files))
	if diff := cmp.Diff(want, []any{got.name, got.path, names, got.variables, string(got.files["run"].Data)}); diff != "" {
		t.Error(diff)
	}

	for phrase, files := range map[string]text{
		"leaves the source":      {"pod/main.tf": "", "pod/a": "-> ../../outside", "../outside": "secret"},
		"leads nowhere":          {"pod/main.tf": "", "pod/a": "-> ../.git/config"},
		"inside the repository":  {"pod/main.tf": `module "a" { source = "../../" }`},
		"set FOLDER to":          {"pod/README.md": ""},
		"cannot read the folder": {},
		"more than 3 MiB":        {"pod/main.tf": strings.Repeat(" ", templatefiles.MaxContent+1)},
	} {
		_, err := readFolder(t.Context(), filepath.Join(repository(t, files), "pod"))
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

func TestBadSyntaxNeedsNoCluster(t *testing.T) {
	var out strings.Builder
	c := &Cmd{Folder: repository(t, text{"main.tf": "\nresource {"})}
	err := c.Run(t.Context(), &cli.Env{Out: &out, Kubeconfig: filepath.Join(t.TempDir(), "missing")})
	if !errors.Is(err, exitRefused) || !strings.Contains(out.String(), "main.tf:2,") {
		t.Errorf("got %v and %q", err, &out)
	}
}

func template(resource, name, gitPath string) *provider.Template {
	t := &provider.Template{ObjectMeta: metav1.ObjectMeta{Namespace: "coder", Name: resource}}
	t.Spec.ProviderConfigReference = &xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: "coder"}
	t.Spec.ForProvider = provider.TemplateParameters{Name: name, Git: &provider.GitSource{Path: gitPath}}
	t.Status.AtProvider.ID = "id-of-" + resource
	return t
}

func cluster(objects ...client.Object) client.WithWatch {
	scheme := runtime.NewScheme()
	must(0, provider.AddToScheme(scheme))
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build()
}

var pod = &folder{name: "pod", path: "templates/pod", files: templatefiles.Inline(text{"main.tf": "#"}, nil)}

func TestFindTarget(t *testing.T) {
	byPath, byName := template("coder.dev", "dev", "/templates/pod/"), template("coder.pod", "pod", "")
	config := &provider.ProviderConfig{ObjectMeta: metav1.ObjectMeta{Namespace: "coder", Name: "only"}}
	for reason, tc := range map[string]struct {
		cmd     Cmd
		objects []client.Object
		want    string // Part of the resource's name and its configuration's, or of the error.
	}{
		"the path wins":                {Cmd{}, []client.Object{byPath, byName}, "coder.dev coder"},
		"else the name":                {Cmd{}, []client.Object{byName}, "coder.pod coder"},
		"the flag wins over both":      {Cmd{Template: "pod"}, []client.Object{byPath, byName}, "coder.pod coder"},
		"and may name the resource":    {Cmd{Template: "coder.pod"}, []client.Object{byName, template("b.pod", "pod", "")}, "coder.pod coder"},
		"two Coders are ambiguous":     {Cmd{}, []client.Object{byName, template("b.pod", "pod", "")}, "name one of b.pod, coder.pod"},
		"a new template is no guess":   {Cmd{}, []client.Object{template("coder.vm", "vm", "vm"), config}, "pass --new"},
		"the namespace may be wrong":   {Cmd{}, nil, "choose another with -n"},
		"a new one goes to the Coder":  {Cmd{New: true}, []client.Object{byName, config}, " only"},
		"unless there isn't just one":  {Cmd{New: true}, nil, "pass --provider-config"},
		"which the flag then tells it": {Cmd{New: true, ProviderConfig: "other"}, nil, " other"},
	} {
		found, err := tc.cmd.findTarget(t.Context(), cluster(tc.objects...), "coder", pod)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = found.Name + " " + found.Spec.ProviderConfigReference.Name
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", reason, got, tc.want)
		}
	}
}

func TestNewRun(t *testing.T) {
	secret := provider.TemplateVariable{Name: "b", SecretRef: &provider.SecretKeyReference{Name: "b"}}
	of := template("coder.pod", "pod", "")
	of.Spec.ForProvider.Variables = []provider.TemplateVariable{secret, {Name: "c", Value: "template"}}
	of.Spec.ForProvider.Test = &provider.TemplateTest{Timeout: "5m", AllowReplace: []string{"a.a"}}
	local := &folder{files: pod.files, variables: text{"a": "file", "b": "file"}}
	c := &Cmd{Variable: text{"c": "flag"}, Parameter: text{"p": "1"}, AllowReplace: []string{"b.b"}, Timeout: time.Hour}

	want := provider.TemplateTestRunParameters{
		Archive:    must(templatefiles.Compress(pod.files)),
		TemplateID: "id-of-coder.pod",
		Variables:  []provider.TemplateVariable{{Name: "a", Value: "file"}, secret, {Name: "c", Value: "flag"}},
		Test:       provider.TemplateTest{Timeout: "5m", AllowReplace: []string{"a.a", "b.b"}, Parameters: text{"p": "1"}},
		Timeout:    "1h0m0s",
	}
	if diff := cmp.Diff(want, must(c.newRun(of, local)).Spec.ForProvider); diff != "" {
		t.Error(diff)
	}
}

func at(reason xpv2.ConditionReason, message string, step provider.TestStep) (s status) {
	s.SetConditions(xpv2.Condition{Type: xpv2.TypeReady, Reason: reason, Message: message})
	s.AtProvider = provider.TemplateTestRunObservation{TemplateID: "id", Version: "test-1"}
	if step != "" {
		s.AtProvider.TestWorkspace = &provider.TestWorkspace{Step: step, From: "old"}
	}
	return s
}

func ended(result provider.Rehearsal) (s status) {
	s.AtProvider = provider.TemplateTestRunObservation{Result: &result, CompletionTime: new(metav1.Now())}
	return s
}

func TestOutcomes(t *testing.T) {
	during := func(step provider.TestStep) status { return at(provider.ReasonTesting, "", step) }
	wedged := at(provider.ReasonDeleteFailed, "it can't be deleted", provider.TestStepDeleting)
	wedged.AtProvider.Result = &provider.Rehearsal{Reason: provider.ReasonPassed}

	for name, tc := range map[string]struct {
		statuses    []status // One for each poll. The last stays.
		interruptAt time.Duration
		want        string // All that is printed after the first line.
		err         string
	}{
		"Passes": {
			statuses: []status{
				{}, at(provider.ReasonImporting, "", ""), during(""), at(provider.ReasonUnreachable, "Coder is away", ""),
				during(provider.TestStepBuilding), during(provider.TestStepBuilding), during(provider.TestStepDeleting),
				ended(provider.Rehearsal{Reason: provider.ReasonPassed, From: "old"}),
			},
			want: `    1s  Importing the files as version test-1
    2s  Waiting, since Coder is away
    2s  Building a workspace on the active version, old
    3s  Deleting the workspace
Passed: an update from version old keeps the data, and the workspace works.
`,
		},
		"Refused": {
			statuses: []status{ended(provider.Rehearsal{Reason: provider.ReasonTestFailed, Message: "No.", Events: []string{"a", "b"}, Log: []string{"\x1b[2J"}})},
			want:     "Refused (TestFailed): No.\n\nEvents:\n  a\n  b\n\nLog:\n  \ufffd[2J\n",
			err:      "exit code 1",
		},
		"NotRehearsed": {
			statuses: []status{ended(provider.Rehearsal{Reason: provider.ReasonNotRehearsed, Message: "No."})},
			want:     "Not tested (NotRehearsed): No.\n",
			err:      "exit code 2",
		},
		"NoCredentials": {statuses: []status{at(provider.ReasonCredentialsMissing, "create the Secret", "")}, err: "create the Secret"},
		"Wedged":        {statuses: []status{wedged}, err: "hasn't cleaned up: it can't be deleted"},
		"NoProvider":    {statuses: []status{{}}, err: "after 1m0s, and is given up: raise --timeout. Its last step: the provider hasn't begun"},
		"Interrupted":   {statuses: []status{{}}, interruptAt: 10 * time.Second, err: "interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				left := func(name string, age time.Duration) *provider.TemplateTestRun {
					run := &provider.TemplateTestRun{ObjectMeta: metav1.ObjectMeta{Namespace: "coder", Name: name, Labels: text{labelCommand: "true"}}}
					run.Status.AtProvider.CompletionTime = new(metav1.NewTime(time.Now().Add(-age)))
					return run
				}
				stored := cluster(template("coder.pod", "pod", ""), left("of-a-killed-command", time.Hour), left("just-ended", time.Second))
				polls := 0
				kube := interceptor.NewClient(stored, interceptor.Funcs{
					Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
						err := c.Get(ctx, key, obj)
						next := tc.statuses[min(polls, len(tc.statuses)-1)]
						obj.(runtime.Unstructured).UnstructuredContent()["status"] = must(runtime.DefaultUnstructuredConverter.ToUnstructured(&next))
						polls++
						return err
					},
					Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, _ ...client.DeleteOption) error {
						if ctx.Err() != nil {
							return ctx.Err()
						}
						return c.Delete(ctx, obj)
					},
				})
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				if tc.interruptAt > 0 {
					time.AfterFunc(tc.interruptAt, interrupt)
				}

				var out strings.Builder
				err := (&Cmd{Timeout: time.Minute}).test(ctx, &cli.Env{Out: &out, Err: &out}, kube, "coder", pod)
				if (err == nil) != (tc.err == "") || (err != nil && !strings.Contains(err.Error(), tc.err)) {
					t.Errorf("got the error %v, want %q", err, tc.err)
				}
				_, printed, _ := strings.Cut(out.String(), "\n")
				if diff := cmp.Diff(tc.want, printed); diff != "" {
					t.Error(diff)
				}
				runs := must(list[provider.TemplateTestRun](t.Context(), stored, provider.KindTemplateTestRun))
				if len(runs) != 1 || runs[0].Name != "just-ended" {
					t.Errorf("got %d runs, want only that of another command that may yet read it", len(runs))
				}
			})
		})
	}
}
