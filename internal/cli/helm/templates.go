package helm

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// templateSyntaxes are the marks by which a file shows that another tool must make YAML of it first. The first that
// matches is taken. Most are looked for only once the file has failed to parse, since a value may hold any text.
var templateSyntaxes = []struct {
	pattern *regexp.Regexp
	message string
	// parses is true if such a file is valid YAML, which would be misread.
	parses bool
	// suffix is that of the file's name, if the mark means this only there.
	suffix string
}{
	{pattern: regexp.MustCompile(`\{\{`), suffix: ".gotmpl", message: msgIsOfHelmfile},
	{pattern: regexp.MustCompile(`(?m)^(resource|module|variable|locals) .*\{`), message: msgIsTerraform},
	{pattern: regexp.MustCompile(`(?m)^releases:\s*(#.*\s*)*- `), message: msgIsHelmfile, parses: true},
	{pattern: regexp.MustCompile(`(?m)^[^#\n]*[:-] +#@ |^ *#@ (if|for|load)\b`), message: msgIsYtt, parses: true},
	{pattern: regexp.MustCompile(`\{\{.*(\.Values|\.Release|\.Chart|include ")`), message: msgIsHelmTemplate},
	{pattern: regexp.MustCompile(`(?m)(^ *|: +|- +)(\{\{|\{%|<%)`), message: msgIsTemplate},
	{pattern: regexp.MustCompile(`(?m)^ *(- +)?([%$]\{)`), message: msgIsTemplate},
}

// templateError says which tool must render a file first, or returns nil. parseErr is what parsing it gave.
func templateError(f File, parseErr error) error {
	content, err := manifest.ToUTF8(f.Content)
	if err != nil {
		return err
	}
	for _, syntax := range templateSyntaxes {
		applies := strings.HasSuffix(f.Path, syntax.suffix) && (syntax.parses || parseErr != nil)
		if !applies {
			continue
		}
		if at := syntax.pattern.FindIndex(content); at != nil {
			return fmt.Errorf(syntax.message, 1+bytes.Count(content[:at[0]], []byte("\n")))
		}
	}
	return nil
}

// placeholderSyntaxes are what tools other than Flux fill in within a value. A message names the form and never the
// text, which may be a part of a secret.
var placeholderSyntaxes = []struct {
	pattern *regexp.Regexp
	form    string
}{
	{regexp.MustCompile(`\{\{.*\}\}|\{%.*%\}`), "{{ … }}"},
	{regexp.MustCompile(`\$\{\w+[.(\[].*\}`), "Terraform's ${ … }"},
	{regexp.MustCompile(`<path:.+>`), "argocd-vault-plugin's <path:…>"},
	{regexp.MustCompile(`^ref\+\w+://`), "the ref+…:// of vals"},
	{regexp.MustCompile(`#\{\w[\w.]*\}`), "#{ … }"},
	{regexp.MustCompile(`\b__[A-Z][A-Z0-9_]*__\b`), "__NAME__"},
	{regexp.MustCompile(`(^|[/.@:=])\$[A-Z][A-Z0-9_]{2,}($|[/.@:])`), "$NAME"},
	{regexp.MustCompile(`(^|[/.@:=])<[\w -]+>($|[/.@:])`), "<name>"},
}

// placeholderIn returns the form of another tool's placeholder that a value holds, or "".
func placeholderIn(value any) string {
	text, _ := value.(string)
	for _, syntax := range placeholderSyntaxes {
		if syntax.pattern.MatchString(text) {
			return syntax.form
		}
	}
	return ""
}

// ownTemplates matches the fields in which such text is meant for what runs in the cluster: a shell, or an injector
// that reads annotations.
var ownTemplates = regexp.MustCompile(`[aA]nnotations\.|^spec\.(initContainers\[\d+\]\.(command|args)|lifecycle)`)

// notePlaceholders notes each field of an object that another tool has yet to fill in.
func notePlaceholders(o *manifest.Object, notes *Notes) {
	values := leaves(o.Object)
	for _, field := range slices.Sorted(maps.Keys(values)) {
		if form := placeholderIn(values[field]); form != "" && !ownTemplates.MatchString(field) {
			notes.add(field, msgPlaceholderKept, form)
		}
	}
}
