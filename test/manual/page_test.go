package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/test/fixture"
)

// A page is a Markdown file that users read.
type page struct {
	// path starts at the root of the checkout.
	path string
	// prose is the text outside the blocks.
	prose  string
	blocks []block
}

// A block is fenced code, without the indentation of the list that it may be in.
type block struct{ language, text string }

var fenced = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```\n")

// pages returns the Markdown at the root of the checkout, in the manual and among the examples.
func pages(t *testing.T) []page {
	t.Helper()
	checkout := os.DirFS(fixture.Root())
	paths, err := fs.Glob(checkout, "*.md")
	must(t, err)
	for _, pattern := range []string{"docs/*/*.md", "examples/*/*.md"} {
		more, err := fs.Glob(checkout, pattern)
		must(t, err)
		if len(more) == 0 {
			t.Fatalf("%s has no page", path.Dir(pattern))
		}
		paths = append(paths, more...)
	}

	var all []page
	for _, file := range paths {
		content, err := fs.ReadFile(checkout, file)
		must(t, err)
		all = append(all, parsePage(file, string(content)))
	}
	return all
}

func parsePage(file, content string) page {
	p := page{path: file, prose: fenced.ReplaceAllString(content, "")}
	for _, match := range fenced.FindAllStringSubmatch(content, -1) {
		indentation, language, text := match[1], match[2], match[3]
		text = strings.ReplaceAll("\n"+text, "\n"+indentation, "\n")[1:]
		p.blocks = append(p.blocks, block{language: language, text: text})
	}
	return p
}
