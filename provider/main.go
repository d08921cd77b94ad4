// Command provider is the Crossplane provider for Coder. It links codersdk, which is AGPL-3.0.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller"
)

type command struct {
	Debug           bool          `short:"d" env:"DEBUG" help:"Log each reconciliation."`
	Poll            time.Duration `default:"1m" env:"POLL" help:"How often a resource at rest is compared with Coder."`
	DeletionTimeout time.Duration `default:"2m" env:"DELETION_TIMEOUT" help:"How long a deletion that can't reach Coder tries before it lets go."`
	CallTimeout     time.Duration `default:"15s" env:"CALL_TIMEOUT" help:"The time limit of one call to Coder."`
	Workers         int           `default:"10" env:"WORKERS" help:"How many resources of each kind are reconciled at once."`
	LeaderElection  bool          `short:"l" env:"LEADER_ELECTION" help:"Elect a leader. Set it if you run more than one replica."`
	MetricsAddress  string        `default:":8080" env:"METRICS_ADDRESS" help:"Where to serve /metrics, or 0 for nowhere."`
	HealthAddress   string        `default:":8081" env:"HEALTH_ADDRESS" help:"Where to serve /healthz and /readyz, or 0 for nowhere."`
}

// Validate is called by kong.
func (c *command) Validate() error {
	if c.Poll < time.Second || c.CallTimeout <= 0 || c.DeletionTimeout < 0 || c.Workers < 1 {
		return errors.New("--poll must be 1s or more, --call-timeout and --workers positive, and --deletion-timeout not negative")
	}
	return nil
}

// Run is called by kong.
func (c *command) Run() error {
	log := zap.New(zap.UseDevMode(c.Debug))
	ctrl.SetLogger(log)
	klog.SetLogger(log)

	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("cannot find the cluster: %w", err)
	}
	scheme, err := controller.NewScheme()
	if err != nil {
		return fmt.Errorf("cannot build the scheme: %w", err)
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cache.Options{DefaultTransform: controller.Slim},
		Metrics:                       metricsserver.Options{BindAddress: c.MetricsAddress},
		HealthProbeBindAddress:        c.HealthAddress,
		LeaderElection:                c.LeaderElection,
		LeaderElectionID:              "crossplane-leader-election-coderplane",
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("cannot create the manager: %w", err)
	}

	signalled := ctrl.SetupSignalHandler()
	ctx, fail := context.WithCancelCause(signalled)
	defer fail(nil)
	options := controller.Options{
		Logger:          logging.NewLogrLogger(log),
		Dialer:          &coder.Dialer{Timeout: c.CallTimeout},
		Metrics:         metrics.Registry,
		Poll:            c.Poll,
		DeletionTimeout: c.DeletionTimeout,
		Workers:         c.Workers,
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), controller.Setup(mgr, options, fail)); err != nil {
		return fmt.Errorf("cannot set the controllers up: %w", err)
	}
	if err := mgr.Start(ctx); err != nil || signalled.Err() != nil {
		return err
	}
	return context.Cause(ctx)
}

func main() {
	ctx := kong.Parse(&command{}, kong.Name("provider"), kong.Description("The Crossplane provider for Coder."))
	ctx.FatalIfErrorf(ctx.Run())
}
