// Package apiserver tries our definitions, examples and rendered objects on a real kube-apiserver.
package apiserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

var (
	// kube refuses unknown fields, as kubectl does.
	kube client.Client
	// definitions holds each kind of composite and claim.
	definitions = map[string]*admission.Definition{}
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	log.SetLogger(logr.Discard())
	env, err := fixture.StartAPIServer()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, env.Stop()) }()

	// The server refuses a CRD whose rules don't compile, or could cost more than its budget.
	crds, err := derive()
	if err != nil {
		return err
	}
	if _, err := envtest.InstallCRDs(env.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: fixture.Patience}); err != nil {
		return fmt.Errorf("cannot install the CRDs that Crossplane derives: %w", err)
	}
	c, err := client.New(env.Config, client.Options{})
	if err != nil {
		return err
	}
	kube = client.WithFieldValidation(c, metav1.FieldValidationStrict)
	m.Run()
	return nil
}

func derive() ([]*extv1.CustomResourceDefinition, error) {
	xrds, err := manifest.Read(filepath.Join(fixture.Root(), "apis", "definitions"))
	if err != nil {
		return nil, err
	}
	var crds []*extv1.CustomResourceDefinition
	for _, xrd := range xrds {
		for _, names := range []string{"names", "claimNames"} {
			kind := manifest.String(xrd, "spec", names, "kind")
			if kind == "" {
				continue
			}
			definition, err := admission.Define(kind)
			if err != nil {
				return nil, err
			}
			definitions[kind] = definition
			crd, err := definition.CRD()
			if err != nil {
				return nil, err
			}
			crd.OwnerReferences = nil // No XRD is there to own it.
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// restricted returns a new namespace that enforces the restricted Pod Security level.
func restricted(ctx context.Context, t *testing.T) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := kube.Create(ctx, ns); err != nil {
		t.Fatal(err)
	}
	return ns.Name
}

// try has the server judge an object in a namespace, and stores nothing.
func try(ctx context.Context, o *manifest.Object, namespace string) error {
	o = o.DeepCopy()
	o.SetNamespace(namespace)
	o.SetResourceVersion("")
	return kube.Create(ctx, o, client.DryRunAll)
}

func read(t *testing.T, path string) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Read(path)
	if err != nil || len(objects) == 0 {
		t.Fatalf("want objects in %s, got error %v", path, err)
	}
	return objects
}
