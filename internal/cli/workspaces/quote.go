package workspaces

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/inventory"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// readFailures returns Terraform's error for each workspace whose last build has failed, by ID.
func readFailures(ctx context.Context, t *target, workspaces []*inventory.Workspace) (map[string]string, error) {
	failed := slices.DeleteFunc(slices.Clone(workspaces), func(w *inventory.Workspace) bool { return !w.Build.Failed() })
	if len(failed) == 0 {
		return nil, nil
	}
	secrets, secretsErr := templateSecrets(ctx, t)
	quotes, err := inventory.InParallel(ctx, failed, func(ctx context.Context, w *inventory.Workspace) (string, error) {
		if secretsErr != nil {
			return msgLogNotQuoted, nil //nolint:nilerr // The list is of use without the quote.
		}
		failure, err := readFailure(ctx, t.coder, w.Build)
		return inventory.Quote(failure, w.ID, secrets), err
	})

	byID := map[string]string{}
	for i, w := range failed {
		byID[w.ID] = quotes[i]
	}
	return byID, err
}

// readFailure returns the errors in a build's log as one line. The job's own error is often just an exit status.
func readFailure(ctx context.Context, api *coder, build inventory.Build) (string, error) {
	type line struct {
		Level  string `json:"log_level"`
		Output string `json:"output"`
	}
	log, err := inventory.Get[[]line](ctx, api, buildPath(build.ID)+"/logs")
	if err != nil {
		return "", fmt.Errorf("cannot read the log of the build %s: %w", build.ID, err)
	}
	var words []string
	for _, each := range log {
		if each.Level == "error" {
			words = append(words, strings.Fields(each.Output)...)
		}
	}
	return cmp.Or(strings.Join(words, " "), build.Job.Error, "it was cancelled"), nil
}

// templateSecrets returns what the Templates beside a control plane take from Secrets, which Terraform may repeat.
func templateSecrets(ctx context.Context, t *target) ([]string, error) {
	objects, err := cli.List(ctx, t.kube, providerkind.Templates.GroupVersionKind(), client.InNamespace(t.reach.Home))
	if err != nil {
		return nil, err
	}
	var secrets []string
	for _, object := range objects {
		var template provider.Template
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &template); err != nil {
			return nil, err
		}
		for _, variable := range template.Spec.ForProvider.Variables {
			ref := variable.SecretRef
			if ref == nil {
				continue
			}
			var secret corev1.Secret
			if err := t.kube.Get(ctx, client.ObjectKey{Namespace: t.reach.Home, Name: ref.Name}, &secret); err != nil {
				return nil, err
			}
			secrets = append(secrets, string(secret.Data[cmp.Or(ref.Key, provider.KeyValue)]))
		}
	}
	return secrets, nil
}
