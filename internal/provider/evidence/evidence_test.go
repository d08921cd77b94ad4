package evidence

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/inventory"
)

// Another person's log must never reach a test's result.
func TestIsOurs(t *testing.T) {
	long := strings.Repeat("a", 63)
	record := func(kind, name string) inventory.Record {
		var r inventory.Record
		r.Kind, r.Namespace, r.Name = kind, "work", name
		return r
	}
	c := collector{workspaceID: "1234-abcd", records: []inventory.Record{
		record("Deployment", "test"), record("Deployment", long), record("PersistentVolumeClaim", "home"),
	}}
	for reason, tc := range map[string]struct {
		namespace, name string
		want            bool
	}{
		"It is in the state.":                      {"work", "home", true},
		"It was made for a workload in the state.": {"work", "test-7d9f8c-x2x4z", true},
		"Kubernetes has cut the workload's name.":  {"work", long[:58] + "x2x4z", true},
		"A failed build left it out of the state.": {"other", "coder-1234-abcd", true},
		"It is in another namespace.":              {"other", "test", false},
		"Its name only starts alike.":              {"work", "tester", false},
		"Nothing is made for a volume.":            {"work", "home-of-alice", false},
	} {
		if got := c.isOurs(tc.namespace, tc.name); got != tc.want {
			t.Errorf("%s isOurs(%q, %q) is %t", reason, tc.namespace, tc.name, got)
		}
	}
}
