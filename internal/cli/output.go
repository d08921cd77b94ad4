package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Format is a value of the flag --output.
type Format string

// The formats. Text is for people.
const (
	Text Format = "text"
	YAML Format = "yaml"
	JSON Format = "json"
)

// Print writes a result as YAML or JSON.
func (e *Env) Print(format Format, result any) error {
	out, err := encode(format, result)
	if err != nil {
		return fmt.Errorf("cannot encode the result: %w", err)
	}
	_, err = e.Out.Write(out)
	return err
}

func encode(format Format, result any) ([]byte, error) {
	if format == YAML {
		return yaml.Marshal(result)
	}
	out, err := json.MarshalIndent(result, "", "  ")
	return append(out, '\n'), err
}

// PrintObjects writes objects as a YAML stream, or as a List in JSON.
func (e *Env) PrintObjects(format Format, objects ...*manifest.Object) error {
	if format == JSON {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
		for _, o := range objects {
			list.Items = append(list.Items, *o)
		}
		return e.Print(format, list)
	}

	documents := make([][]byte, len(objects))
	errs := make([]error, len(objects))
	meter := e.StartMeter("Writing objects", len(objects))
	// Nothing is printed before all is encoded, so an interrupt may simply end the process.
	_ = OnAllCores(context.Background(), len(objects), func(i int) {
		documents[i], errs[i] = manifest.Marshal(objects[i])
		meter.Step()
	})
	meter.Stop()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	_, err := e.Out.Write(slices.Concat(documents...))
	return err
}
