package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// A cluster is where coderplane is installed.
type cluster struct {
	kube client.Client
	env  *cli.Env
	// timeout bounds each call of await.
	timeout time.Duration
}

func connect(env *cli.Env, timeout time.Duration) (*cluster, error) {
	if timeout <= 0 {
		return nil, errors.New("--timeout must be above zero, such as 10m")
	}
	kube, err := env.Connect()
	if err != nil {
		return nil, err
	}
	env.Progress("Using the cluster at %s.", kube.Config.Host)
	return &cluster{kube: kube, env: env, timeout: timeout}, nil
}

// get returns a cluster-scoped object, as all that an install applies or waits for are.
func (c *cluster) get(ctx context.Context, kind schema.GroupVersionKind, name string) (*manifest.Object, error) {
	o := &manifest.Object{}
	o.SetGroupVersionKind(kind)
	return o, c.kube.Get(ctx, client.ObjectKey{Name: name}, o)
}

// await polls until check passes, and shows each new reason why it does not. At the timeout it fails with the last.
func (c *cluster) await(ctx context.Context, check func(context.Context) error) error {
	last := errors.New("no answer from the cluster")
	err := wait.PollUntilContextTimeout(ctx, time.Second, c.timeout, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if err == nil {
			return true, nil
		}
		// A check that the timeout cut short says nothing about the cluster, and must not replace the last answer.
		cutShort := ctx.Err() != nil
		if !cutShort && err.Error() != last.Error() {
			last = err
			c.env.Progress("Waiting: %v", err)
		}
		return false, nil //nolint:nilerr // A check that fails is a reason to go on waiting.
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("gave up after --timeout=%s: %w", c.timeout, last)
	}
	return err
}
