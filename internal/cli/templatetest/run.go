package templatetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

const (
	// labelCommand marks the runs that this command has created.
	labelCommand = provider.GroupName + "/created-by-command"
	// abandonedAfter is how long after its end a run's own command has certainly read the result, or is dead.
	abandonedAfter = 10 * time.Minute
	// deleteTimeout is shorter than the time that a cancelled CI job gets before it is killed.
	deleteTimeout = 5 * time.Second
)

// newRun returns the run that tests a folder as a Template's next version.
func (c *Cmd) newRun(template *provider.Template, local *folder) (*provider.TemplateTestRun, error) {
	archive, err := templatefiles.Compress(local.files)
	if err != nil {
		return nil, fmt.Errorf("cannot write the archive: %w", err)
	}
	if len(archive) > provider.MaxTestRunArchive {
		return nil, fmt.Errorf(msgTooLarge, len(archive)>>10, provider.MaxTestRunArchive>>10)
	}

	spec := template.Spec.ForProvider
	test := ptr.Deref(spec.Test.DeepCopy(), provider.TemplateTest{})
	test.AllowReplace = append(test.AllowReplace, c.AllowReplace...)
	if test.Parameters == nil {
		test.Parameters = map[string]string{}
	}
	maps.Copy(test.Parameters, c.Parameter)

	run := &provider.TemplateTestRun{}
	run.SetGroupVersionKind(provider.GroupVersion.WithKind(provider.KindTemplateTestRun))
	run.Namespace = template.Namespace
	// The API server doesn't choose the name, since a lost reply would then leave a run that can't be deleted.
	run.Name = "test-" + rand.String(10)
	run.Labels = map[string]string{labelCommand: "true"}
	run.Spec.ProviderConfigReference = template.Spec.ProviderConfigReference
	run.Spec.ForProvider = provider.TemplateTestRunParameters{
		Archive:                archive,
		TemplateID:             template.Status.AtProvider.ID,
		Organization:           spec.Organization,
		OrganizationReferences: spec.OrganizationReferences,
		ProvisionerTags:        spec.ProvisionerTags,
		Variables:              mergeVariables(local.variables, spec.Variables, c.Variable),
		Test:                   test,
		SkipRehearsal:          spec.SkipRehearsal,
		Timeout:                provider.Duration(c.Timeout.String()),
	}
	return run, nil
}

// mergeVariables lets a Template's variables override those of the tfvars files, as they do in a real version. The
// flags override both.
func mergeVariables(
	fromFiles map[string]string, fromTemplate []provider.TemplateVariable, fromFlags map[string]string,
) []provider.TemplateVariable {
	byName := map[string]provider.TemplateVariable{}
	for name, value := range fromFiles {
		byName[name] = provider.TemplateVariable{Name: name, Value: value}
	}
	for _, variable := range fromTemplate {
		byName[variable.Name] = variable
	}
	for name, value := range fromFlags {
		byName[name] = provider.TemplateVariable{Name: name, Value: value}
	}

	var merged []provider.TemplateVariable
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		merged = append(merged, byName[name])
	}
	return merged
}

// reference returns an object that names a run, for a client that doesn't know its type.
func reference(run *provider.TemplateTestRun) *manifest.Object {
	return manifest.New(provider.APIVersion, provider.KindTemplateTestRun, run.Namespace, run.Name)
}

func createRun(ctx context.Context, kube client.Writer, run *provider.TemplateTestRun) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(run)
	if err == nil {
		err = kube.Create(ctx, &manifest.Object{Object: fields})
	}
	if meta.IsNoMatchError(err) {
		return errors.New(msgNoKind)
	}
	if err != nil {
		return fmt.Errorf("cannot create a %s: %w", provider.KindTemplateTestRun, err)
	}
	return nil
}

// deleteRun works after an interrupt too. It doesn't wait, since the provider holds the run until Coder is clean.
func deleteRun(ctx context.Context, env *cli.Env, kube client.Writer, run *provider.TemplateTestRun) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	err := kube.Delete(ctx, reference(run))

	wasSeen := run.UID != ""
	if err != nil && wasSeen && !kerrors.IsNotFound(err) {
		env.Warn(msgNotDeleted, run.Name, err)
	}
}

// deleteAbandoned deletes the runs of commands that were killed. They have ended by themselves, but Crossplane lets no
// provider delete its own resources. A failure is no reason not to test, and the next command tries again.
func deleteAbandoned(ctx context.Context, kube client.Client, namespace string) {
	runs, _ := list[provider.TemplateTestRun](ctx, kube, provider.KindTemplateTestRun,
		client.InNamespace(namespace), client.HasLabels{labelCommand})
	for _, run := range runs {
		completed := run.Status.AtProvider.CompletionTime
		if completed != nil && time.Since(completed.Time) > abandonedAfter {
			_ = kube.Delete(ctx, reference(run))
		}
	}
}
