package provider_test

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// BenchmarkAtRest counts what one ready resource costs at the default poll.
func BenchmarkAtRest(b *testing.B) {
	for _, mg := range []reconciler.Managed{
		ct.OperatorAccess(), ct.User("admin"), ct.License(),
		ct.ProxyRegistration("edge"), ct.ProvisionerKey("pool"), ct.Template("starter"),
	} {
		kind := reflect.TypeOf(mg).Elem().Name()
		b.Run(kind, func(b *testing.B) {
			e, mg := ct.NewEmpty(b, provider.Kinds...), mg.DeepCopyObject().(reconciler.Managed)
			if kind != v1alpha1.KindOperatorAccess {
				e.Ready(ct.OperatorAccess())
			}
			e.Fake.SeedLicense()
			e.PutSecret(
				ct.LicenseSecret,
				map[string]string{v1alpha1.KeyLicense: codertest.NewLicense(e.Now(), e.Now().Add(24*time.Hour))},
			)
			e.Ready(mg)
			atRest(b, e, mg)
		})
	}
}

// BenchmarkWorkspacesAtRest counts what a template with a test and a rollout costs with 500 workspaces. At worst
// all are outdated and stopped, and can't be moved.
func BenchmarkWorkspacesAtRest(b *testing.B) {
	for _, state := range []string{"Current", "Held"} {
		b.Run(state, func(b *testing.B) {
			e, tpl := ct.New(b, provider.Kinds...), ct.Template("starter")
			spec := &tpl.Spec.ForProvider
			spec.Test, spec.Rollout = &v1alpha1.TemplateTest{}, &v1alpha1.TemplateRollout{Strategy: v1alpha1.RolloutStopped}
			spec.KeepVersions = new(int32(10))
			e.Ready(tpl)
			for i := range 500 {
				req := codersdk.CreateWorkspaceRequest{Name: fmt.Sprint("w", i), TemplateID: uuid.MustParse(tpl.Status.AtProvider.ID)}
				id := ct.Get(e.Admin.CreateUserWorkspace(e.Context(), codersdk.Me, req))(e).ID
				finish := func() {
					for range 2 {
						ct.Get(e.Admin.Workspace(e.Context(), id))(e)
					}
				}
				finish()
				stop := codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionStop}
				ct.Get(e.Admin.CreateWorkspaceBuild(e.Context(), id, stop))(e)
				finish()
			}
			if state == "Held" {
				e.Fake.EachWorkspace("w", func(w *codertest.Workspace) { w.DormantAt = new(e.Now()) })
				spec.Files["README.md"] = "Edited"
			}
			e.Ready(tpl)
			atRest(b, e, tpl)
		})
	}
}

func atRest(b *testing.B, e *ct.Env, mg reconciler.Managed) {
	calls, writes := len(e.Calls), e.Writes
	var waited time.Duration
	for b.Loop() {
		waited += ct.Get(e.Reconcile(mg))(e).RequeueAfter
	}
	b.ReportMetric(float64(len(e.Calls)-calls)/waited.Minutes(), "calls/min")
	b.ReportMetric(float64(e.Writes-writes)/waited.Minutes(), "writes/min")
}

// traffic counts calls by path, as Coder's rate limit does.
type traffic struct {
	sync.Mutex
	byPath  map[string]int
	limited int
}

type countingTransport struct {
	*traffic
	next http.RoundTripper
}

func (t countingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	res, err := t.next.RoundTrip(r)
	t.Lock()
	defer t.Unlock()
	t.byPath[r.URL.Path]++
	if err == nil && res.StatusCode == http.StatusTooManyRequests {
		t.limited++
	}
	return res, err
}

// manyUsers times 200 owners with generated passwords from the first create to the last Ready,
// through a real API server.
func manyUsers(b *testing.B, url string) {
	const users = 200
	seen := &traffic{byPath: map[string]int{}}
	c := startCluster(
		b,
		&coder.Dialer{Wrap: func(next http.RoundTripper) http.RoundTripper { return countingTransport{seen, next} }},
		time.Minute,
	)
	c.activate("*")
	c.connect(url)
	operator := ct.OperatorAccess()
	c.create(operator)
	c.await(ct.Available, operator)
	seen.Lock()
	clear(seen.byPath)
	seen.Unlock()

	made := 0
	for b.Loop() {
		var batch []reconciler.Managed
		for range users {
			made++
			u := ct.User(fmt.Sprintf("user-%d", made))
			u.Spec.ForProvider.GeneratedPasswordSecretName = u.Name
			c.create(u)
			batch = append(batch, u)
		}
		c.await(ct.Available, batch...)
	}

	seen.Lock()
	defer seen.Unlock()
	var total, busiest int
	for _, n := range seen.byPath {
		total, busiest = total+n, max(busiest, n)
	}
	b.ReportMetric(float64(total)/float64(made), "calls/user")
	b.ReportMetric(float64(busiest)/float64(b.N), "calls-on-busiest-path/op")
	b.ReportMetric(float64(seen.limited)/float64(b.N), "429s/op")
}
