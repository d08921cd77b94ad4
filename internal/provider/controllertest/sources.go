package controllertest

import (
	"context"
	"errors"

	"github.com/coderplane/coderplane/internal/provider/source"
)

// sources are the reconcilers' way to Git repositories and registries.
type sources struct{ *Env }

func (s sources) Git(ctx context.Context, r source.Request) (*source.Snapshot, error) {
	if s.Sources != nil {
		return s.Sources.Git(ctx, r)
	}
	return s.read(r)
}

func (s sources) OCI(ctx context.Context, r source.Request) (*source.Snapshot, error) {
	if s.Sources != nil {
		return s.Sources.OCI(ctx, r)
	}
	return s.read(r)
}

func (s sources) read(r source.Request) (*source.Snapshot, error) {
	name := "READ " + r.Location
	s.Calls = append(s.Calls, name)
	if s.faults.next(step{name: name}) != nil || s.Source == nil {
		return nil, errors.New("it doesn't answer")
	}
	return s.Source, nil
}
