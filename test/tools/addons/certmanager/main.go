// Command certmanager runs cert-manager's own controllers for self-signed and CA issuers.
// cert-manager's commands are modules that can't be required, while these controllers are a library.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/cert-manager/cert-manager/pkg/controller"
	"golang.org/x/sync/errgroup"

	// Each registers a controller or an issuer.
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/selfsigned"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	_ "github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned"
)

const workers = 2

func main() {
	log.Fatal(run(context.Background()))
}

func run(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	certificates := controller.CertificateOptions{
		CertificateRequestMinimumBackoffDuration: time.Hour,
		CertificateRequestMaximumBackoffDuration: 32 * time.Hour,
	}
	factory, err := controller.NewContextFactory(ctx, controller.ContextOptions{CertificateOptions: certificates})
	if err != nil {
		return fmt.Errorf("cannot reach the cluster: %w", err)
	}
	for name, build := range controller.Known() {
		c, err := build(factory)
		if err != nil {
			return fmt.Errorf("cannot build the controller %s: %w", name, err)
		}
		g.Go(func() error { return c.Run(workers, ctx) })
	}

	// Building the controllers has asked for the informers that they need.
	shared, err := factory.Build()
	if err != nil {
		return fmt.Errorf("cannot build the informers: %w", err)
	}
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
	return g.Wait()
}
