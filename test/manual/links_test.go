package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/test/fixture"
)

var (
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	// A command names a file from the root of a release.
	shippedFile = regexp.MustCompile(` ((?:examples|package)/[\w/.-]+)`)
)

func TestLinks(t *testing.T) {
	all := pages(t)
	anchors := map[string]bool{}
	for _, p := range all {
		for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
			anchors[p.path+"#"+anchorOf(match[1])] = true
		}
	}

	linked := map[string]bool{}
	for _, p := range all {
		for _, match := range link.FindAllStringSubmatch(p.prose, -1) {
			file, anchor := resolve(p, match[1])
			if !exists(file) || (anchor != "" && !anchors[file+"#"+anchor]) {
				t.Errorf("%s: the link %s leads nowhere", p.path, match[1])
			}
			linked[file] = linked[file] || p.path == "README.md"
		}
		for _, b := range p.blocks {
			for _, match := range shippedFile.FindAllStringSubmatch(b.text, -1) {
				if !exists(match[1]) {
					t.Errorf("%s: there is no %s", p.path, match[1])
				}
			}
		}
	}
	for _, p := range all {
		if strings.HasPrefix(p.path, "docs/") && !linked[p.path] {
			t.Errorf("the README doesn't list %s", p.path)
		}
	}
}

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(title string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func resolve(from page, target string) (file, anchor string) {
	file, anchor, _ = strings.Cut(target, "#")
	if file == "" {
		return from.path, anchor
	}
	return path.Join(path.Dir(from.path), file), anchor
}

func exists(file string) bool {
	_, err := os.Stat(filepath.Join(fixture.Root(), file))
	return err == nil
}
