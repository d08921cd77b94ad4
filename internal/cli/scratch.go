package cli

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// Scratch reports whether an object was composed to verify a backup or try an edit, and so goes by itself.
func Scratch(o *manifest.Object) bool {
	return function.IsScratch(xcrd.GetCompositionResourceName(o))
}

// TriesEdit reports whether a scratch object is there for an edit of the database, rather than for a backup.
func TriesEdit(o *manifest.Object) bool {
	return function.TriesDatabaseEdit(xcrd.GetCompositionResourceName(o))
}
