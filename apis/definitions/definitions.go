// Package definitions holds the XRDs, which `make generate` derives from the types in apis/platform.
package definitions

import (
	"embed"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// FS holds one file for each XRD, named after its composite kind in lower case.
//
//go:embed *.yaml
var FS embed.FS

var converted sync.Map

// JSON returns the XRD of a composite kind. It converts each once, since that takes longer than a whole render.
func JSON(kind string) ([]byte, error) {
	file := strings.ToLower(kind) + ".yaml"
	if data, ok := converted.Load(file); ok {
		return data.([]byte), nil
	}
	data, err := FS.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if data, err = yaml.YAMLToJSON(data); err == nil {
		converted.Store(file, data)
	}
	return data, err
}
