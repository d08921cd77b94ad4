package templatefiles

import (
	"errors"
	"path"
	"slices"
)

// SyntaxErrors returns the first fault of each Terraform file that doesn't parse, with its name and line. Like
// Terraform, it reads only the top folder and the local modules that are called from there. It passes over a file that
// is too complex to parse safely.
func SyntaxErrors(files Files) []error {
	var faults []error
	// The queue has each module's folder, and grows as their files are read.
	queue := []string{"."}
	for i := 0; i < len(queue); i++ {
		for _, name := range terraformFiles(files, queue[i]) {
			body, err := parse(name, files[name].Data)
			if err != nil && !errors.Is(err, errTooComplex) {
				faults = append(faults, err)
			}
			for _, call := range attributes(body, "module", "source") {
				source, isLocal := localSource(call.expr)
				dir := path.Join(queue[i], source)
				if isLocal && !slices.Contains(queue, dir) {
					queue = append(queue, dir)
				}
			}
		}
	}
	return faults
}
