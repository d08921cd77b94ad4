package crossplane

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Render runs one pass. With it, a Session is an [engine.Engine].
func (s *Session) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	functions, err := s.functionManifests(req.Composition)
	if err != nil {
		return nil, err
	}
	files, err := s.newInputFiles()
	if err != nil {
		return nil, err
	}

	printed, err := s.runCLI(ctx, files, "render",
		files.document("xr", req.XR),
		files.document("composition", req.Composition),
		files.stream("functions", functions),
		"--xrd", files.document("xrd", req.XRD),
		"--observed-resources", files.stream("observed", req.Observed),
		"--required-resources", files.stream("required", req.Required.All()),
		"--crossplane-binary", s.core,
		"--include-function-results")
	if err != nil {
		return nil, err
	}
	return resultOf(req, printed), nil
}

// resultOf reads what the CLI has printed: the composite, and then the composed objects and the functions' results.
func resultOf(req engine.Request, printed []*manifest.Object) *engine.Result {
	// Of the composite, the CLI prints only what it wrote. Its --include-full-xr would add the rest, but would keep
	// fields of the last status too, as no cluster does.
	written := printed[0]
	xr := req.XR.DeepCopy()
	xr.Object["status"] = written.Object["status"]
	if !meta.IsPaused(xr) {
		req.View(xr).SetResourceReferences(req.View(written).GetResourceReferences())
	}

	result := &engine.Result{Composite: xr}
	for _, object := range printed[1:] {
		isFunctionResult := object.GroupVersionKind().Group == "render.crossplane.io"
		if !isFunctionResult {
			result.Composed = append(result.Composed, object)
			continue
		}
		if manifest.String(object, "severity") == corev1.EventTypeWarning {
			result.Warnings = append(result.Warnings, manifest.String(object, "message"))
		}
	}
	return result
}

// CompositeFor returns the composite of the given kind and name that Crossplane makes for a claim.
func (s *Session) CompositeFor(
	ctx context.Context, claim *manifest.Object, kind, name string,
) (*manifest.Object, error) {
	files, err := s.newInputFiles()
	if err != nil {
		return nil, err
	}
	printed, err := s.runCLI(ctx, files, "xr", "generate", files.document("claim", claim), "--kind", kind, "--name", name)
	if err != nil {
		return nil, err
	}

	// In a cluster the API server would give it a generation.
	xr := printed[0]
	xr.SetGeneration(claim.GetGeneration())
	return xr, nil
}
