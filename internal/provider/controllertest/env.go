// Package controllertest drives the real managed reconciler against an in-memory Kubernetes and a
// Coder, fake or real. Every test that uses it also checks that no secret leaks, and that the
// traffic agrees with Coder's swagger.json.
package controllertest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
)

// What an Env holds from the start, and how its reconcilers are set.
const (
	Namespace = "team"
	Config    = "coder" // The name of a ProviderConfig, and of the Secret with its token.

	ProviderNamespace = "crossplane-system"

	Poll            = time.Minute
	DeletionTimeout = 2 * time.Minute
)

// An Env is a namespace with a ProviderConfig, and the Coder that it names.
type Env struct {
	testing.TB
	// Kube and Admin are the test's own clients: what they do is neither counted nor made to fail.
	Kube    client.WithWatch
	Admin   *coder.Client
	Fake    *codertest.Server // Nil if Coder is real.
	Version string            // That of Coder.

	Down        bool // Makes Coder unreachable for the reconcilers.
	RetryAfter  int  // If set, makes Coder answer them with 429 and that many seconds.
	Terminating bool // Makes the namespace refuse new objects.
	StaleCache  bool // Makes the reconcilers' cache see no ConfigMap.

	Forbidden string // The name of an object that the reconcilers may not read.

	// Source is what every Git URL and image holds. While it is nil, they are down.
	Source  *source.Snapshot
	Sources reconciler.Sources // Takes the place of Source, if it is set.

	Calls  []string // The reconcilers' calls to Coder, as "METHOD /path".
	Reads  []string // The names of the objects that they have read from the API server.
	Writes int      // Counts their writes to Kubernetes, events among them.
	Events []string // The reasons of the events that they recorded.

	kinds   []reconciler.Kind
	running map[string]*reconciler.Reconciler // by kind
	network func(http.RoundTripper) http.RoundTripper
	skew    time.Duration
	changes int // successful calls that aren't reads
	faults  injector
	leaks   leakCheck
}

// New returns an Env with a fake Coder that has an owner, whose token the ProviderConfig holds.
func New(t testing.TB, kinds ...reconciler.Kind) *Env {
	const token = "seededtoken-0123456789abcdef"
	e := NewEmpty(t, kinds...)
	e.Fake.SeedOwner(token)
	e.UseToken(token)
	return e
}

// NewEmpty returns an Env with a fake Coder that has no users, and no token for the ProviderConfig.
func NewEmpty(t testing.TB, kinds ...reconciler.Kind) *Env {
	e := &Env{TB: t, kinds: kinds, Version: codertest.Newest}
	e.network = func(http.RoundTripper) http.RoundTripper { return roundTripper(e.serve) }
	e.ResetCoder()
	e.start("http://coder.invalid")
	return e
}

// NewReal returns an Env for the Coder at url, with no token for the ProviderConfig.
func NewReal(t testing.TB, url string, kinds ...reconciler.Kind) *Env {
	e := &Env{TB: t, kinds: kinds}
	e.network = func(next http.RoundTripper) http.RoundTripper { return next }
	e.start(url)
	e.Version = semver.Canonical(Get(e.Admin.BuildInfo(e.Context()))(e).Version)
	return e
}

// Enterprise reports whether Coder has the licensed routes, which its open-source build lacks.
func (e *Env) Enterprise() bool {
	e.Helper()
	_, err := e.Admin.Entitlements(e.Context())
	if coder.Is(err, coder.NoRoute) {
		return false
	}
	e.Must(err)
	return true
}

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(corev1.SchemeGroupVersion,
		&corev1.Secret{}, &corev1.SecretList{}, &corev1.ConfigMap{}, &corev1.ConfigMapList{})
	_ = v1alpha1.AddToScheme(s) // It never fails.
	return s
})

func (e *Env) start(url string) {
	e.Kube = newKube(e.kinds)
	e.restart()
	var err error
	e.Admin, err = (&coder.Dialer{Wrap: e.network, Timeout: time.Minute}).Dial(url, "")
	e.Must(err)
	e.Must(e.Kube.Create(e.Context(), &v1alpha1.ProviderConfig{
		ObjectMeta: Meta(Config),
		Spec:       v1alpha1.ProviderConfigSpec{URL: url, TokenSecretRef: v1alpha1.SecretKeyReference{Name: Config}},
	}))
	e.Cleanup(func() { e.leaks.check(e) })
}

// restart forgets all that a provider keeps in memory.
func (e *Env) restart() {
	log := funcr.New(func(_, line string) { e.leaks.shown(line) }, funcr.Options{Verbosity: 1})
	options := reconciler.Options{
		Dialer: &coder.Dialer{Timeout: time.Minute, Wrap: func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) { return e.call(e.network(next), r) })
		}},
		Logger:          logging.NewLogrLogger(log),
		Metrics:         managed.NewNopMetricRecorder(),
		Sources:         sources{e},
		Now:             e.Now,
		Namespace:       ProviderNamespace,
		Poll:            Poll,
		DeletionTimeout: DeletionTimeout,
	}
	e.running = map[string]*reconciler.Reconciler{}
	for _, kind := range e.kinds {
		e.running[kind.Name] = reconciler.New(fakeManager{env: e}, kind, options)
	}
}

// ResetCoder gives the fake an empty database.
func (e *Env) ResetCoder() {
	e.Fake = codertest.New()
	e.Fake.Configure(func(s *codertest.Settings) { s.Now, s.Version = e.Now, e.Version })
}

// versions are those that every story is told in.
var versions = []string{codertest.Oldest, codertest.NewestRead, codertest.Newest}

// in has the fake behave as that version.
func (e *Env) in(version string) *Env {
	e.Version = version
	e.Fake.Configure(func(s *codertest.Settings) { s.Version = version })
	return e
}

// UseToken gives a token to Admin and, with the newline that people leave, to the ProviderConfig.
func (e *Env) UseToken(token string) {
	e.Admin = e.Admin.As(token)
	e.PutSecret(Config, map[string]string{v1alpha1.KeyToken: token + "\n"})
}

// Now is the clock of the reconcilers and the fake.
func (e *Env) Now() time.Time { return time.Now().Add(e.skew) }

// Advance moves the clock.
func (e *Env) Advance(d time.Duration) { e.skew += d }

// Must ends the test on an error.
func (e *Env) Must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// Equal reports a difference.
func (e *Env) Equal(what string, want, got any, opts ...cmp.Option) {
	e.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		e.Errorf("%s: -want, +got:\n%s", what, diff)
	}
}

// Meta names an object in the namespace.
func Meta(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: Namespace, Name: name} }

// Spec uses the ProviderConfig, under these management policies or all.
func Spec(policies ...xpv2.ManagementAction) xpv2.ManagedResourceSpec {
	if len(policies) == 0 {
		policies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	}
	return xpv2.ManagedResourceSpec{
		ProviderConfigReference: &xpv2.ProviderConfigReference{Kind: v1alpha1.KindProviderConfig, Name: Config},
		ManagementPolicies:      policies,
	}
}

// Apply creates a resource, or saves changes to one, as a new generation.
func (e *Env) Apply(mg reconciler.Managed) reconciler.Managed {
	e.Helper()
	mg.SetGeneration(mg.GetGeneration() + 1)
	if mg.GetResourceVersion() == "" {
		e.Must(e.Kube.Create(e.Context(), mg))
		return mg
	}
	e.Must(e.Kube.Update(e.Context(), mg))
	return mg
}

// Delete asks for an object's deletion.
func (e *Env) Delete(obj client.Object) {
	e.Helper()
	e.Must(e.Kube.Delete(e.Context(), obj))
}

// Reload reads an object again, and reports whether it exists.
func (e *Env) Reload(obj client.Object) bool {
	e.Helper()
	err := e.Kube.Get(e.Context(), client.ObjectKeyFromObject(obj), obj)
	e.Must(client.IgnoreNotFound(err))
	return !kerrors.IsNotFound(err)
}

// Secret returns a Secret, which is empty if it doesn't exist.
func (e *Env) Secret(name string) *reconciler.Secret {
	s := &reconciler.Secret{Secret: corev1.Secret{ObjectMeta: Meta(name)}}
	e.Reload(&s.Secret)
	return s
}

// Stored returns a value in a Secret, and ends the test if there is none.
func (e *Env) Stored(secret, key string) string {
	e.Helper()
	value := e.Secret(secret).Value(key)
	if value == "" {
		e.Fatalf("Secret %q has nothing under the key %q", secret, key)
	}
	return value
}

// PutSecret creates a Secret, or sets some of its keys.
func (e *Env) PutSecret(name string, values map[string]string) {
	e.Helper()
	s := e.Secret(name)
	if s.Data == nil {
		s.Data = map[string][]byte{}
	}
	for key, value := range values {
		s.Data[key] = []byte(value)
	}
	e.leaks.stored(&s.Secret)
	if s.Exists() {
		e.Must(e.Kube.Update(e.Context(), &s.Secret))
		return
	}
	e.Must(e.Kube.Create(e.Context(), &s.Secret))
}

// DeleteSecret deletes a Secret.
func (e *Env) DeleteSecret(name string) {
	e.Helper()
	e.Delete(&corev1.Secret{ObjectMeta: Meta(name)})
}

// Reconcile reconciles a resource once.
func (e *Env) Reconcile(mg reconciler.Managed) (reconcile.Result, error) {
	e.Helper()
	gvk, err := e.Kube.GroupVersionKindFor(mg)
	e.Must(err)
	r, ok := e.running[gvk.Kind]
	if !ok {
		e.Fatalf("the Env has no reconciler for %s", gvk.Kind)
	}
	result, err := r.Reconcile(e.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
	if err != nil {
		e.leaks.shown(err.Error())
	}
	if e.faults.crashed {
		e.faults.crashed = false
		e.restart()
	}
	return result, err
}

// Settle reconciles until nothing changes, and returns the reason of Ready, or Gone. It
// fails if a message differs each time. mg is left as it is stored.
func (e *Env) Settle(mg reconciler.Managed) string {
	e.Helper()
	for limit := 400; limit > 0; limit-- {
		before, changes, fired := e.snapshot(mg), e.changes, e.faults.fired
		result, err := e.Reconcile(mg)
		exists := e.Reload(mg)
		if !exists && fired == e.faults.fired {
			return Gone
		}
		if !exists {
			continue // The fault may have held up a revocation that the resource left.
		}
		ready := mg.GetCondition(xpv2.TypeReady)
		// Tests that share a real server share its 12 uploads a minute.
		if underWay(mg) || e.Fake == nil && ready.Reason == v1alpha1.ReasonRateLimited {
			if err != nil { // controller-runtime then ignores the result, and retries soon.
				result.RequeueAfter = time.Second
			}
			e.wait(result.RequeueAfter)
			continue
		}
		limit -= 15 // Anything else takes a few reconciles.
		if err == nil && before == e.snapshot(mg) && changes == e.changes && fired == e.faults.fired {
			e.Equal("the generation that Ready observed", mg.GetGeneration(), ready.ObservedGeneration)
			return string(ready.Reason)
		}
	}
	e.Fatalf("%s doesn't settle: %s", mg.GetName(), e.snapshot(mg))
	return ""
}

// underWay reports whether a resource waits for a job in Coder.
func underWay(mg reconciler.Managed) bool {
	reasons := []xpv2.ConditionReason{
		mg.GetCondition(xpv2.TypeReady).Reason, mg.GetCondition(v1alpha1.ConditionRolledOut).Reason,
	}
	t, _ := mg.(*v1alpha1.Template)
	switch {
	case slices.Contains(reasons, v1alpha1.ReasonImporting), reasons[1] == v1alpha1.ReasonUpdating:
		return true
	case t == nil || t.Status.AtProvider.TestWorkspace == nil:
		return false
	}
	return !slices.ContainsFunc(reasons, func(r xpv2.ConditionReason) bool {
		return r == v1alpha1.ReasonDeleteFailed || r == v1alpha1.ReasonNoProvisioner || r == v1alpha1.ReasonNameTaken
	})
}

// wait lets the time pass that the work queue would.
func (e *Env) wait(d time.Duration) {
	if e.Fake == nil {
		time.Sleep(d)
	} else {
		e.Advance(d)
	}
}

// The outcomes of Settle that aren't reasons in the provider's API.
const (
	Available = string(xpv2.ReasonAvailable)
	Gone      = "Gone"
)

func (e *Env) snapshot(mg reconciler.Managed) string {
	e.Reload(mg)
	raw, err := json.Marshal(mg.ManagedStatus())
	e.Must(err)
	return string(raw)
}

// Expect settles a resource, and ends the test unless it has that reason, and those words in its message.
func (e *Env) Expect(mg reconciler.Managed, reason string, words ...string) {
	e.Helper()
	if got := e.Settle(mg); got != reason {
		e.Fatalf("%s is %s, want %s: %s", mg.GetName(), got, reason, e.snapshot(mg))
	}
	for _, word := range words {
		if message := mg.GetCondition(xpv2.TypeReady).Message; !strings.Contains(message, word) {
			e.Errorf("the message %q lacks %q", message, word)
		}
	}
}

// ExpectRest checks that a resource is ready, and that a poll then only reads.
func (e *Env) ExpectRest(mg reconciler.Managed) {
	e.Helper()
	e.Expect(mg, Available)
	writes, changes := e.Writes, e.changes
	e.Advance(Poll)
	_, err := e.Reconcile(mg)
	e.Must(err)
	e.Equal("Synced at rest", xpv2.ReasonReconcileSuccess, mg.GetCondition(xpv2.TypeSynced).Reason)
	e.Equal("writes to Kubernetes at rest", 0, e.Writes-writes)
	e.Equal("changes in Coder at rest", 0, e.changes-changes)
}

// Ready applies a resource, and ends the test unless it becomes ready.
func (e *Env) Ready(mg reconciler.Managed) {
	e.Helper()
	e.Expect(e.Apply(mg), Available)
}
