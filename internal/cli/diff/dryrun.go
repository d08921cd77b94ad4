package diff

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/prose"
)

// A dryRun asks the cluster what it would say to an edit. The API server runs its validation, its admission policies
// and its webhooks on each request, and stores nothing.
type dryRun struct {
	// kube marks every write as a dry run.
	kube client.Client
	env  *cli.Env

	// warnings are those that the API server sent with its answer to the last request.
	warnings []string
	// forbidden are the kinds that the user lacks the rights to try, and newNamespaces those that don't exist yet.
	forbidden, newNamespaces []string
}

// askCluster gives each pair the cluster's answers. What can't be asked gets a warning, and stops no comparison.
func askCluster(ctx context.Context, env *cli.Env, cluster *cli.Cluster, pairs []pair) error {
	d := &dryRun{env: env}
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandler = d
	kube, err := client.New(config, client.Options{Mapper: cluster.RESTMapper()})
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", config.Host, err)
	}
	d.kube = client.NewDryRunClient(kube)

	for i := range pairs {
		pairs[i].answers = d.askAll(ctx, requestsOf(pairs[i]))
	}
	if len(d.forbidden) > 0 {
		env.Warn(msgNotTried, prose.List(d.forbidden))
	}
	for _, namespace := range d.newNamespaces {
		env.Warn(msgNewNamespace, namespace)
	}
	return context.Cause(ctx)
}

// HandleWarningHeader keeps a warning of the API server.
func (d *dryRun) HandleWarningHeader(_ int, _, text string) { d.warnings = append(d.warnings, text) }

func (d *dryRun) askAll(ctx context.Context, requests []request) []edit.Consequence {
	var all []edit.Consequence
	var lastRefused bool
	for _, req := range requests {
		// A pod follows the object that it comes from, and would only repeat the refusal of that.
		if req.object.GetKind() == "Pod" && lastRefused {
			continue
		}
		answers := d.ask(ctx, req)
		lastRefused = slices.ContainsFunc(answers, isRefused)
		all = appendNew(all, answers...)
	}
	return all
}

// ask sends one request, and returns what follows from the answer.
func (d *dryRun) ask(ctx context.Context, req request) []edit.Consequence {
	d.warnings = nil
	err := d.send(ctx, req)
	if lacksNamespace(err) {
		d.newNamespaces = appendNew(d.newNamespaces, req.object.GetNamespace())
		return d.askElsewhere(ctx, req)
	}

	var answers []edit.Consequence
	if !req.standIn {
		// A Deployment and its pod get the same warning, so the message names neither.
		for _, warning := range d.warnings {
			answers = append(answers, edit.Warns.Saying(msgClusterWarns, warning))
		}
	}

	switch {
	case err == nil:
	case meta.IsNoMatchError(err):
		answers = append(answers, edit.NotReady.Saying(msgNoKind, req.object.GetKind(), req.object.GroupVersionKind().Group))
	case d.lacksRights(ctx, req, err):
		d.forbidden = appendNew(d.forbidden, req.object.GetKind())
	case !isRefusal(err):
		d.env.Warn(msgNoAnswer, req.subject, err)
	default:
		answers = append(answers, req.refused(err)...)
	}
	return answers
}

func (d *dryRun) send(ctx context.Context, req request) error {
	// The client writes the answer into what it is given.
	obj := req.object.DeepCopy()
	switch req.verb {
	case verbCreate:
		return d.kube.Create(ctx, obj)
	case verbUpdate:
		return d.kube.Update(ctx, obj)
	}
	configuration := client.ApplyConfigurationFromUnstructured(obj)
	return d.kube.Apply(ctx, configuration, client.FieldOwner(req.manager), client.ForceOwnership)
}

// askElsewhere tries an object whose namespace doesn't exist yet in one that every cluster has. Only the verdict on
// the object itself holds for both, so that of a policy or a quota is passed over, and so is a name that is taken.
func (d *dryRun) askElsewhere(ctx context.Context, req request) []edit.Consequence {
	req.object = req.object.DeepCopy()
	req.object.SetNamespace(metav1.NamespaceDefault)
	req.verb = verbCreate

	err := d.send(ctx, req)
	switch {
	case kerrors.IsInvalid(err) && !strings.Contains(err.Error(), "ValidatingAdmissionPolicy"):
		return req.refused(err)
	case d.lacksRights(ctx, req, err):
		d.forbidden = appendNew(d.forbidden, req.object.GetKind())
	}
	return nil
}

func lacksNamespace(err error) bool {
	status, hasStatus := errors.AsType[*kerrors.StatusError](err)
	if !hasStatus || !kerrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details != nil && details.Kind == "namespaces"
}

// isRefusal tells a verdict on an object from a failure to get one, such as a webhook that is down.
func isRefusal(err error) bool {
	status, hasStatus := errors.AsType[*kerrors.StatusError](err)
	if !hasStatus {
		return false
	}
	switch status.ErrStatus.Code {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	// A webhook may choose any code. An apply of a field that the cluster's CRD lacks gets that of an internal error.
	return strings.Contains(err.Error(), "denied the request") || strings.Contains(err.Error(), "not declared in schema")
}

// lacksRights reports whether an error is about the user, and so says nothing of what Crossplane may do. RBAC and an
// admission policy both answer Forbidden, so the API server is asked which it was.
func (d *dryRun) lacksRights(ctx context.Context, req request, err error) bool {
	// Nobody may grant what they don't hold, which can't even be told of a Role that doesn't exist yet.
	bindsNewRole := req.object.GetKind() == "RoleBinding" && kerrors.IsNotFound(err)
	if bindsNewRole || kerrors.IsForbidden(err) && strings.Contains(err.Error(), "attempting to grant RBAC permissions") {
		return true
	}
	if !kerrors.IsForbidden(err) {
		return false
	}
	// To apply an object that doesn't exist takes both rights.
	return !d.may(ctx, req.verb, req.object) || req.isNew && !d.may(ctx, verbCreate, req.object)
}

// may reports whether the user is known to have a right on an object.
func (d *dryRun) may(ctx context.Context, verb string, obj *manifest.Object) bool {
	kind := obj.GroupVersionKind()
	mapping, err := d.kube.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return false
	}
	review := &authorizationv1.SelfSubjectAccessReview{}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb:      verb,
		Group:     kind.Group,
		Resource:  mapping.Resource.Resource,
		Namespace: obj.GetNamespace(),
		Name:      obj.GetName(),
	}
	return d.kube.Create(ctx, review) == nil && review.Status.Allowed
}

// appendNew appends those of some items that a list lacks.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
