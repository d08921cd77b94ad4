package plan

import "github.com/coderplane/coderplane/apis/platform/v1alpha1"

// storedWithoutSpecHash reports whether the first release, 51f5257, wrote a status. It stored a phase, but no hash of
// the spec.
func storedWithoutSpecHash(status v1alpha1.Status) bool {
	return status.Phase != "" && status.SpecHash == ""
}
