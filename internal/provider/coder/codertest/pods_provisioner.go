package codertest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/coder/coder/v2/codersdk"
	"github.com/coder/coder/v2/provisionerd/proto"
	sdkproto "github.com/coder/coder/v2/provisionersdk/proto"
	"github.com/google/uuid"
	"storj.io/drpc/drpcmux"
	"storj.io/drpc/drpcserver"
)

// An importJob is a template on its way through a provisioner.
type importJob struct {
	archive []byte
	// done is closed once resources or err is set.
	done      chan struct{}
	resources []string
	err       error
}

// Import has a provisioner run Terraform on a template, given as a tar archive, and returns the addresses of the
// resources that a workspace would get. It waits for a provisioner to connect.
func (p *Pods) Import(ctx context.Context, archive []byte) ([]string, error) {
	job := &importJob{archive: archive, done: make(chan struct{})}
	select {
	case p.imports <- job:
	case <-ctx.Done():
		return nil, fmt.Errorf("no provisioner has asked for a job: %w", ctx.Err())
	}
	select {
	case <-job.done:
		return job.resources, job.err
	case <-ctx.Done():
		return nil, fmt.Errorf("the provisioner hasn't finished: %w", ctx.Err())
	}
}

func (s *Server) isProvisionerKey(secret string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return find(s.keys().rows, func(k *provisionerKey) bool { return k.secret == secret }) != nil
}

func (p *Pods) serveProvisioner(w http.ResponseWriter, r *http.Request) {
	key := r.Header.Get(codersdk.ProvisionerDaemonKey)
	if !p.isProvisionerKey(key) {
		message(http.StatusUnauthorized, "provisioner daemon key invalid").send(w)
		return
	}
	calls := drpcmux.New()
	if err := proto.DRPCRegisterProvisionerDaemon(calls, &provisionerSession{imports: p.imports}); err != nil {
		message(http.StatusInternalServerError, err.Error()).send(w)
		return
	}
	session, err := acceptSession(w, r)
	if err != nil {
		return
	}
	defer session.Close()
	p.SeedDaemon(key, r.URL.Query().Get("name"))
	_ = drpcserver.New(calls).Serve(r.Context(), session) // It ends with an error whenever the provisioner leaves.
}

// A provisionerSession answers the calls of one provisioner, which runs one job at a time.
type provisionerSession struct {
	proto.DRPCProvisionerDaemonUnimplementedServer

	imports <-chan *importJob
	running atomic.Pointer[importJob]
}

func (s *provisionerSession) AcquireJobWithCancel(stream proto.DRPCProvisionerDaemon_AcquireJobWithCancelStream) error {
	withdrawn := make(chan struct{})
	go func() {
		_, _ = stream.Recv()
		close(withdrawn)
	}()

	select {
	case <-withdrawn:
		// A provisioner that has been told to stop waits for this empty answer.
		return stream.Send(&proto.AcquiredJob{})
	case job := <-s.imports:
		s.running.Store(job)
		metadata := &sdkproto.Metadata{CoderUrl: "https://coder.example.com"}
		return stream.Send(&proto.AcquiredJob{
			JobId:                 uuid.NewString(),
			Provisioner:           string(codersdk.ProvisionerTypeTerraform),
			TemplateSourceArchive: job.archive,
			Type: &proto.AcquiredJob_TemplateImport_{
				TemplateImport: &proto.AcquiredJob_TemplateImport{Metadata: metadata},
			},
		})
	}
}

// UpdateJob gives each of a template's variables its default.
func (*provisionerSession) UpdateJob(context.Context, *proto.UpdateJobRequest) (*proto.UpdateJobResponse, error) {
	return &proto.UpdateJobResponse{}, nil
}

func (s *provisionerSession) CompleteJob(_ context.Context, completed *proto.CompletedJob) (*proto.Empty, error) {
	var resources []string
	for _, resource := range completed.GetTemplateImport().GetStartResources() {
		resources = append(resources, resource.GetType()+"."+resource.GetName())
	}
	return s.finish(resources, nil)
}

func (s *provisionerSession) FailJob(_ context.Context, failed *proto.FailedJob) (*proto.Empty, error) {
	return s.finish(nil, errors.New(failed.GetError()))
}

func (s *provisionerSession) finish(resources []string, err error) (*proto.Empty, error) {
	job := s.running.Swap(nil)
	if job == nil {
		return nil, errors.New("this provisioner has no job")
	}
	job.resources = resources
	job.err = err
	close(job.done)
	return &proto.Empty{}, nil
}
