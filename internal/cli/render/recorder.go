package render

import (
	"context"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A recorder is an engine that keeps the result of each pass of one subject. Where an edit comes to rest doesn't show
// how it got there, such as whether the old pods stopped first.
type recorder struct {
	engine  engine.Engine
	results []*engine.Result
}

// Render runs one pass.
func (r *recorder) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	result, err := r.engine.Render(ctx, req)
	if err == nil {
		r.results = append(r.results, result)
	}
	return result, err
}

// desired returns what the function desired in each pass.
func (r *recorder) desired() [][]*manifest.Object {
	var passes [][]*manifest.Object
	for _, result := range r.results {
		passes = append(passes, result.Composed)
	}
	return passes
}
