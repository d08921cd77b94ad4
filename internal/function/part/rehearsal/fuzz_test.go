package rehearsal

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/env"
)

// FuzzAtKeywords holds that a quoted password comes through whole, and that none of it is read as another keyword.
func FuzzAtKeywords(f *testing.F) {
	for _, password := range []string{"a b", `a'b\`, "' host='other", "a\nb=c"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		quoted := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password)
		got := AtKeywords("host=db password='"+quoted+"' user=coder", env.User{}).Variables
		if got["PGPASSWORD"] != password || got["PGHOST"] != "db" || got["PGUSER"] != "coder" {
			t.Errorf("the password %q gives %q", password, got)
		}
	})
}
