package template

import (
	"context"
	"errors"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
)

const defaultInterval = time.Minute

// fetch reads git or oci. While that is down, it stands on what the status remembers of the same location.
func (e *external) fetch(ctx context.Context) (c content, err error) {
	if err := e.admit(ctx); err != nil {
		return c, err
	}
	var (
		req      source.Request
		secret   *v1alpha1.Reference
		interval v1alpha1.Duration
	)
	read := e.Sources().Git
	if g, o := e.spec.Git, e.spec.OCI; g != nil {
		req, secret, interval = source.Request{Location: g.URL, Ref: g.Ref, Path: g.Path}, g.CredentialsSecretRef, g.Interval
	} else {
		req, secret, interval = source.Request{Location: o.Image, Path: o.Path}, o.PullSecretRef, o.Interval
		read = e.Sources().OCI
	}
	if req.Secret, err = e.credentials(ctx, secret); err != nil {
		return c, err
	}
	e.requeueIn(duration(interval, defaultInterval))
	// A poll comes up to a tenth early, and must not find the last answer still fresh.
	req.Interval = duration(interval, defaultInterval) / 10 * 9

	snapshot, err := read(ctx, req)
	location := identify(req.Location, req.Ref, req.Path)
	if err == nil {
		e.status.Source = &v1alpha1.SourceObservation{
			Revision: snapshot.Revision, Digest: snapshot.Digest, Location: location,
		}
		e.SetCondition(v1alpha1.ConditionSourceAvailable, nil)
		return content{Snapshot: *snapshot}, nil
	}

	problem := reconciler.Problemf(v1alpha1.ReasonSourceUnavailable, msgSourceDown, err)
	if errors.As(err, new(*source.InvalidError)) {
		problem = reconciler.Problemf(v1alpha1.ReasonInvalid, "%s", err)
	}
	e.SetCondition(v1alpha1.ConditionSourceAvailable, problem)
	last := e.status.Source
	if problem.Reason == v1alpha1.ReasonInvalid || last == nil || last.Location != location {
		return c, problem
	}
	return content{Snapshot: source.Snapshot{Digest: last.Digest}, unavailable: problem}, nil
}

func (e *external) credentials(ctx context.Context, ref *v1alpha1.Reference) (map[string][]byte, error) {
	if ref == nil {
		return nil, nil
	}
	secret, err := e.Secret(ctx, ref.Name)
	if err == nil && !secret.Exists() {
		err = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoCredentials, ref.Name)
	}
	e.Hide(secret.Value(v1alpha1.KeyPassword))
	return secret.Data, err
}

// admit holds the source to the cluster's policy, which a Template that no composite made would otherwise escape.
func (e *external) admit(ctx context.Context) error {
	config := &unstructured.Unstructured{}
	config.SetAPIVersion("apiextensions.crossplane.io/v1beta1")
	config.SetKind("EnvironmentConfig")
	switch err := e.Kube.Get(ctx, client.ObjectKey{Name: input.PolicyName}, config); {
	case kerrors.IsNotFound(err):
		return nil
	case kerrors.IsForbidden(err):
		return reconciler.Problemf(v1alpha1.ReasonPolicyViolation, msgPolicyUnreadable, input.PolicyName)
	case err != nil:
		return reconciler.Wrap(err, "get the policy")
	}
	var read struct {
		Data input.Policy `json:"data"`
	}
	// A mistyped key may be the very rule that forbids this source.
	data := map[string]any{"data": config.Object["data"]}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(data, &read, true); err != nil {
		return reconciler.Problemf(v1alpha1.ReasonPolicyViolation, msgPolicyInvalid, input.PolicyName, err)
	}
	if !read.Data.AllowsTemplateSource(e.spec.RemoteSource()) {
		allowed := read.Data.TemplateSources
		return reconciler.Problemf(v1alpha1.ReasonPolicyViolation, msgForbiddenSource, input.PolicyName, allowed)
	}
	return nil
}
