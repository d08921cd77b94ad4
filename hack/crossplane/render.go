package crossplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Render runs one pass.
func (s *Session) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	var functions []*manifest.Object
	for _, step := range req.Composition.Spec.Pipeline {
		name := step.FunctionRef.Name
		if s.functions[name] == "" {
			return nil, fmt.Errorf(engine.MsgOtherFunction, step.Step, req.Composition.Name, name)
		}
		fn := manifest.New("pkg.crossplane.io/v1", "Function", "", name)
		fn.SetAnnotations(map[string]string{
			"render.crossplane.io/runtime":                    "Development",
			"render.crossplane.io/runtime-development-target": s.functions[name],
		})
		functions = append(functions, fn)
	}

	in, err := s.inputs()
	if err != nil {
		return nil, err
	}
	out, err := s.run(ctx, in, "render",
		in.document("xr", req.XR), in.document("composition", req.Composition), in.stream("functions", functions),
		"--xrd", in.document("xrd", req.XRD),
		"--observed-resources", in.stream("observed", req.Observed),
		"--required-resources", in.stream("required", req.Required),
		"--crossplane-binary", s.core, "--include-function-results")
	if err != nil {
		return nil, err
	}

	// The CLI prints only what it wrote. Its --include-full-xr would keep fields of the last status, as no cluster does.
	res := &engine.Result{Composite: req.XR.DeepCopy()}
	res.Composite.Object["status"] = out[0].Object["status"]
	if !meta.IsPaused(req.XR) {
		req.View(res.Composite).SetResourceReferences(req.View(out[0]).GetResourceReferences())
	}
	for _, o := range out[1:] {
		switch {
		case o.GroupVersionKind().Group != "render.crossplane.io":
			res.Composed = append(res.Composed, o)
		case manifest.String(o, "severity") == corev1.EventTypeWarning:
			res.Warnings = append(res.Warnings, manifest.String(o, "message"))
		}
	}
	return res, nil
}

// CompositeFor returns the composite of the given kind and name that Crossplane makes for a claim.
func (s *Session) CompositeFor(
	ctx context.Context, claim *manifest.Object, kind, name string,
) (*manifest.Object, error) {
	in, err := s.inputs()
	if err != nil {
		return nil, err
	}
	out, err := s.run(ctx, in, "xr", "generate", in.document("claim", claim), "--kind", kind, "--name", name)
	if err != nil {
		return nil, err
	}
	out[0].SetGeneration(claim.GetGeneration())
	return out[0], nil
}

// fatal finds a function's own words among the layers of Crossplane's error.
var fatal = regexp.MustCompile(`(?s)returned a fatal result: (.*)`)

// run returns the objects that the CLI prints: at least one.
func (s *Session) run(ctx context.Context, in *inputs, args ...string) ([]*manifest.Object, error) {
	if in.err != nil {
		return nil, fmt.Errorf("cannot write the input of crossplane %s: %w", args[0], in.err)
	}
	var stderr bytes.Buffer
	cmd := s.command(ctx, s.cli, args...)
	// The CLI and the core would spend a third of their short lives collecting garbage.
	cmd.Stderr, cmd.Env = &stderr, append(os.Environ(), "GOGC=off", "GOMEMLIMIT=512MiB")
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		text := strings.TrimSpace(stderr.String())
		if m := fatal.FindStringSubmatch(text); m != nil {
			return nil, engine.Refusal(m[1])
		}
		return nil, fmt.Errorf("cannot run crossplane %s: %w: %s", args[0], err, text)
	}

	out, err := manifest.Parse(stdout)
	if err != nil {
		return nil, fmt.Errorf("cannot read the output of crossplane %s: %w", args[0], err)
	}
	if len(out) == 0 {
		return nil, fmt.Errorf("crossplane %s printed nothing", args[0])
	}
	return out, nil
}

// inputs are the files of one command. The first error in writing them is kept.
type inputs struct {
	dir string
	err error
}

func (s *Session) inputs() (*inputs, error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return nil, fmt.Errorf("cannot make a working directory: %w", err)
	}
	return &inputs{dir: dir}, nil
}

func (in *inputs) document(name string, v any) string {
	content, err := json.Marshal(v)
	return in.write(name, content, err)
}

func (in *inputs) stream(name string, objects []*manifest.Object) string {
	content, err := manifest.Marshal(objects...)
	return in.write(name, content, err)
}

func (in *inputs) write(name string, content []byte, err error) string {
	path := filepath.Join(in.dir, name+".yaml")
	in.err = errors.Join(in.err, err, os.WriteFile(path, content, 0o600))
	return path
}
