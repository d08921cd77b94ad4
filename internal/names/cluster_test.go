package names

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestRevertedCluster(t *testing.T) {
	long := strings.Repeat("a", 63)
	controlPlanes := []string{"coder", "coder-db-back", "1.coder", long, long[:62] + "b"}
	for _, name := range controlPlanes {
		first := RevertedCluster(name, "", "b")
		if len(first) > maxRestoredCluster || len(validation.IsDNS1035Label(first)) > 0 {
			t.Errorf("%q is no name for a Cluster that is restored from a snapshot.", first)
		}
		if named := RevertedCluster(name, Cluster(name), "b"); named != first {
			t.Errorf("To name the first Cluster gives %q, and to leave it out %q.", named, first)
		}
		if again := RevertedCluster(name, first, "b"); again == first {
			t.Errorf("A second going back to the same Backup gets the Cluster %q again.", again)
		}
		for _, other := range controlPlanes {
			for _, cluster := range []string{first, Cluster(name)} {
				if got := IsClusterOf(other, cluster); got != (other == name) {
					t.Errorf("IsClusterOf(%q, %q) = %t", other, cluster, got)
				}
			}
		}
	}
}
