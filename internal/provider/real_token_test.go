//go:build realcoder

package provider_test

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func realToken(e *ct.Env) {
	ctx, bot, cr := e.Context(), ct.User("bot"), ct.Token("")
	bot.Spec.ForProvider.Roles = &[]string{}
	e.Ready(bot)
	tokens := func() []codersdk.APIKeyWithOwner {
		return ct.Get(e.Admin.Tokens(ctx, "bot", codersdk.TokensFilter{}))(e)
	}
	// The schema refuses so short a life, but this Kubernetes has no schemas.
	spec := &cr.Spec.ForProvider
	spec.UserRef, spec.Lifetime, spec.Overlap = &v1alpha1.Reference{Name: "bot"}, "18s", "6s"
	e.Ready(cr)
	renewUnderLoad(e, cr)

	// A member may have more than the provider's owner, and these scopes can't read /users/me.
	spec.Lifetime, spec.Overlap, spec.Scopes = "720h", "0s", []string{"template:read", "file:*"}
	e.ExpectRest(e.Apply(cr))
	e.Equal("the scopes", []string{"file:*", "template:read"}, cr.Status.AtProvider.Scopes)
	e.Equal("the lifetime", int64(720*3600), tokens()[0].LifetimeSeconds)

	e.Must(e.Admin.DeleteAPIKey(ctx, "bot", cr.Status.AtProvider.ID))
	e.ExpectRest(cr)
	lost := e.StoredToken()
	e.DeleteSecret(ct.ConnectionSecret)
	e.ExpectRest(cr)
	e.Equal("the lost and the new token work", []bool{false, true}, []bool{e.Accepts(lost), e.Accepts(e.StoredToken())})

	spec.Scopes = []string{"license:read"}
	e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "correct scopes", "license:read")
	spec.UserRef, spec.User = nil, codersdk.Me
	e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "lifetime is 720h", "168h")
	e.Equal("tokens", 1, len(tokens()))
	e.Delete(cr)
	e.Expect(cr, ct.Gone)
	e.Equal("tokens after the deletion", 0, len(tokens()))
	e.Delete(bot)
	e.Expect(bot, ct.Gone)
}

// renewUnderLoad reconciles when the work queue would, for three renewals, while a job calls Coder.
func renewUnderLoad(e *ct.Env, cr *v1alpha1.Token) {
	ctx, stop := context.WithCancel(e.Context())
	defer stop()
	j := &job{kube: e.Kube, command: tool(e, "CODER"), home: e.TempDir()}
	done := make(chan error, 1)
	go func() { done <- j.run(ctx) }()

	values, expiry, revoked := []string{e.StoredToken()}, []time.Time{cr.Status.AtProvider.ExpiresAt.Time}, 0
	for deadline := time.Now().Add(time.Minute); ; {
		wait := ct.Get(e.Reconcile(cr))(e).RequeueAfter
		e.Reload(cr)
		status := cr.Status.AtProvider
		e.Equal("Ready", xpv2.ReasonAvailable, cr.GetCondition(xpv2.TypeReady).Reason)
		if value := e.StoredToken(); strings.HasPrefix(value, status.ID) && !slices.Contains(values, value) {
			values, expiry = append(values, value), append(expiry, status.ExpiresAt.Time)
		}
		if revoked < len(values)-1 && len(status.Replaced) == 0 {
			e.Equal("a token works after its overlap", false, e.Accepts(values[revoked]))
			e.Equal("it died before its expiry", true, time.Now().Before(expiry[revoked]))
			revoked++
		}
		if len(values) > 3 || time.Now().After(deadline) {
			break
		}
		time.Sleep(wait)
	}
	stop()
	e.Must(<-done)
	e.Logf("%d calls, %d of them with the previous token, and none failed", j.calls, j.stale)
	e.Equal("tokens stored, and revoked", []int{4, 2}, []int{len(values), revoked})
	e.Equal("the job has used previous tokens", true, j.stale >= 2)
}

// A job runs the coder command again and again, with the Secret as its environment.
type job struct {
	kube          client.Client
	command, home string
	calls, stale  int
}

// run makes the first call after each change with the previous value, as a pod with a mounted Secret would.
func (j *job) run(ctx context.Context) error {
	var previous []string
	for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
		secret := &corev1.Secret{ObjectMeta: ct.Meta(ct.ConnectionSecret)}
		if err := j.kube.Get(context.WithoutCancel(ctx), client.ObjectKeyFromObject(secret), secret); err != nil {
			return err
		}
		env := []string{"HOME=" + j.home}
		for key, value := range secret.Data {
			env = append(env, key+"="+string(value))
		}
		slices.Sort(env)
		cmd := exec.Command(j.command, "whoami")
		cmd.Env = env
		if previous != nil && !slices.Equal(previous, env) {
			cmd.Env = previous
			j.stale++
		}
		previous = env
		j.calls++
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "bot") {
			return fmt.Errorf("call %d of the job: %w: %s", j.calls, err, out)
		}
	}
	return nil
}
