package controllertest

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
	running map[string]*reconciler.Reconciler         // By kind.
	network func(http.RoundTripper) http.RoundTripper // Leads to the fake, or lets a call out to a real Coder.
	skew    time.Duration                             // How far Advance has moved the clock.
	changes int                                       // Counts successful calls to Coder that aren't reads.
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
		&corev1.Secret{}, &corev1.SecretList{}, &corev1.ConfigMap{}, &corev1.ConfigMapList{},
		&corev1.Pod{}, &corev1.PodList{})
	s.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{})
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

// withVersion has the fake behave as that version.
func (e *Env) withVersion(version string) *Env {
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

// Get returns a value from a call that must succeed: Get(e.Admin.User(ctx, name))(e).
func Get[T any](value T, err error) func(*Env) T {
	return func(e *Env) T {
		e.Helper()
		e.Must(err)
		return value
	}
}

// SignIn signs in with the email and password in a Secret, and returns the session's token.
func (e *Env) SignIn(secret string) string {
	e.Helper()
	s := e.Secret(secret)
	req := codersdk.LoginWithPasswordRequest{Email: s.Value(v1alpha1.KeyEmail), Password: s.Value(v1alpha1.KeyPassword)}
	return Get(e.Admin.As("").LoginWithPassword(e.Context(), req))(e).SessionToken
}
