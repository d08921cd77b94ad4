// Command provider is the Crossplane provider for Coder. It links codersdk, which is AGPL-3.0.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
)

type command struct {
	Debug           bool          `short:"d" help:"Log each reconciliation."`
	Poll            time.Duration `default:"1m" help:"How often a resource at rest is compared with Coder."`
	DeletionTimeout time.Duration `default:"2m" help:"How long a deleted resource waits for Coder before it goes."`
	CallTimeout     time.Duration `default:"15s" help:"The time limit of one call to Coder."`
	Workers         int           `default:"10" help:"How many resources of each kind are reconciled at once."`
	PodNamespace    string        `default:"crossplane-system" help:"The provider's own namespace. Crossplane sets it."`
	LeaderElection  bool          `short:"l" help:"Elect a leader. Set it if you run more than one replica."`
	MetricsAddress  string        `default:":8080" help:"Where to serve /metrics, or 0 for nowhere."`
	HealthAddress   string        `default:":8081" help:"Where to serve /healthz and /readyz, or 0 for nowhere."`
}

// Validate is called by kong.
func (c *command) Validate() error {
	if c.Poll < time.Second || c.CallTimeout <= 0 || c.DeletionTimeout < 0 || c.Workers < 1 {
		return errors.New("--poll must be 1s or more, --call-timeout and --workers positive, " +
			"and --deletion-timeout not negative")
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
	mgr, err := provider.NewManager(config, ctrl.Options{
		Metrics:                       metricsserver.Options{BindAddress: c.MetricsAddress},
		HealthProbeBindAddress:        c.HealthAddress,
		LeaderElection:                c.LeaderElection,
		LeaderElectionID:              "crossplane-leader-election-coderplane",
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("cannot create the manager: %w", err)
	}

	options := reconciler.Options{
		Logger:          logging.NewLogrLogger(log),
		Dialer:          &coder.Dialer{Timeout: c.CallTimeout},
		Sources:         &source.Fetcher{},
		Namespace:       c.PodNamespace,
		Poll:            c.Poll,
		DeletionTimeout: c.DeletionTimeout,
		Workers:         c.Workers,
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("cannot add the liveness check: %w", err)
	}
	if err := mgr.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("cannot add the readiness check: %w", err)
	}
	if err := provider.Setup(mgr, options, metrics.Registry); err != nil {
		return fmt.Errorf("cannot set the controllers up: %w", err)
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

var parserOptions = []kong.Option{
	kong.Name("provider"),
	kong.Description("The Crossplane provider for Coder."),
	// Each flag can also be set by an environment variable of its name, such as CALL_TIMEOUT.
	kong.DefaultEnvars(""),
}

func main() {
	ctx := kong.Parse(&command{}, parserOptions...)
	ctx.FatalIfErrorf(ctx.Run())
}
