package cli

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/part/database"
)

// Scratch reports whether an object was composed to verify a backup, and so comes and goes with no edit.
func Scratch(o *manifest.Object) bool {
	return strings.HasPrefix(xcrd.GetCompositionResourceName(o), database.KeyScratch)
}
