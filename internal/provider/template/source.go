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
	"github.com/coderplane/coderplane/internal/templatefiles"
)

const defaultInterval = time.Minute

// A sourceState is what the status is to say of the source. For files in the spec or a ConfigMap it is empty.
type sourceState struct {
	remote   bool
	lastRead *v1alpha1.SourceObservation
	problem  *reconciler.Problem // Why it can't be read now.
	interval time.Duration       // How often it is read.
}

// fetch reads git or oci. While that is down, it stands on what the status remembers of the same location. The state is
// nil if the source wasn't asked.
func fetch(ctx context.Context, s *reconciler.Scope, f facts) (content, *sourceState, error) {
	if err := admit(ctx, s, f.spec); err != nil {
		return content{}, nil, err
	}
	req, secretRef, interval := requestOf(f.spec)
	secret, err := credentials(ctx, s, secretRef)
	if err != nil {
		return content{}, nil, err
	}
	req.Secret = secret
	// A poll comes up to a tenth early, and must not find the last answer still fresh.
	req.Interval = interval / 10 * 9

	read := s.Sources().OCI
	if f.spec.Git != nil {
		read = s.Sources().Git
	}
	snapshot, err := read(ctx, req)
	location := identify(req.Location, req.Ref, req.Path)
	state := &sourceState{remote: true, lastRead: f.stored.Source, interval: interval}
	if err == nil {
		state.lastRead = &v1alpha1.SourceObservation{Revision: snapshot.Revision, Digest: snapshot.Digest, Location: location}
		return content{Snapshot: *snapshot}, state, nil
	}

	if errors.As(err, new(*templatefiles.InvalidError)) {
		state.problem = reconciler.Problemf(v1alpha1.ReasonInvalid, "%s", err)
		return content{}, state, state.problem
	}
	state.problem = reconciler.Problemf(v1alpha1.ReasonSourceUnavailable, msgSourceDown, err)
	if state.lastRead == nil || state.lastRead.Location != location {
		return content{}, state, state.problem
	}
	return content{Snapshot: source.Snapshot{Digest: state.lastRead.Digest}, unavailable: state.problem}, state, nil
}

// requestOf returns what to read, the Secret with its credentials, and how often to read it.
func requestOf(spec v1alpha1.TemplateParameters) (source.Request, *v1alpha1.Reference, time.Duration) {
	if git := spec.Git; git != nil {
		req := source.Request{Location: git.URL, Ref: git.Ref, Path: git.Path}
		return req, git.CredentialsSecretRef, duration(git.Interval, defaultInterval)
	}
	req := source.Request{Location: spec.OCI.Image, Path: spec.OCI.Path}
	return req, spec.OCI.PullSecretRef, duration(spec.OCI.Interval, defaultInterval)
}

func credentials(ctx context.Context, s *reconciler.Scope, ref *v1alpha1.Reference) (map[string][]byte, error) {
	if ref == nil {
		return nil, nil
	}
	secret, err := s.Secret(ctx, ref.Name)
	if err == nil && !secret.Exists() {
		err = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoCredentials, ref.Name)
	}
	s.Hide(secret.Value(v1alpha1.KeyPassword))
	return secret.Data, err
}

// admit holds the source to the cluster's policy, which a Template that no composite made would otherwise escape.
func admit(ctx context.Context, s *reconciler.Scope, spec v1alpha1.TemplateParameters) error {
	config := &unstructured.Unstructured{}
	config.SetAPIVersion("apiextensions.crossplane.io/v1beta1")
	config.SetKind("EnvironmentConfig")
	switch err := s.Kube.Get(ctx, client.ObjectKey{Name: input.PolicyName}, config); {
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
	if !read.Data.AllowsTemplateSource(spec.RemoteSource()) {
		allowed := read.Data.TemplateSources
		return reconciler.Problemf(v1alpha1.ReasonPolicyViolation, msgForbiddenSource, input.PolicyName, allowed)
	}
	return nil
}
