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

func TestRestartsUnannounced(t *testing.T) {
	for name, tc := range map[string]struct {
		before, after map[string]string
		want          bool
	}{
		"BelowTheDefault":  {nil, map[string]string{"max_connections": "80"}, true},
		"BackToTheDefault": {map[string]string{"max_connections": "200"}, nil, true},
		"Raised":           {nil, map[string]string{"max_connections": "200"}, false},
		"Another":          {map[string]string{"max_files_per_process": "2000"}, nil, false},
	} {
		if got := RestartsUnannounced(tc.before, tc.after); got != tc.want {
			t.Errorf("%s: RestartsUnannounced(...) = %t, want %t", name, got, tc.want)
		}
	}
}
