package cnpg

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/table"
)

func TestFixedParameters(t *testing.T) {
	dir, err := fixture.ToolModule("cnpg", "github.com/cloudnative-pg/cloudnative-pg")
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(dir, "pkg", "postgres", "configuration.go"))
	if err != nil {
		t.Fatal(err)
	}
	var theirs []string
	for _, m := range regexp.MustCompile(`"(\S+)": +(?:fixed|blocked)ConfigurationParameter`).FindAllSubmatch(source, -1) {
		theirs = append(theirs, string(m[1]))
	}
	slices.Sort(theirs)
	table.Check(t, "We should refuse what CloudNativePG's webhook does.", theirs, fixedParameters)
}
