package reconciler_test

import (
	"slices"
	"strings"
	"testing"

	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// ledgerReads reconciles a name once, and counts how often that reads a ledger from the API server.
func ledgerReads(e *ct.Env, mg reconciler.Managed) int {
	e.Helper()
	e.Reads = nil
	ct.Get(e.Reconcile(mg))(e)
	if !slices.Contains(e.Reads, mg.GetName()) {
		e.Fatalf("the reads %v lack the resource itself", e.Reads)
	}
	count := 0
	for _, name := range e.Reads {
		if strings.HasPrefix(name, "coderplane-revocation-") && name != reconciler.SigningKeySecret {
			count++
		}
	}
	return count
}

// deleteWithoutRestart has a resource leave a revocation. The provider keeps what it has in memory.
func deleteWithoutRestart(e *ct.Env, mg reconciler.Managed) {
	e.Helper()
	e.Down = true
	e.Delete(mg)
	e.Advance(ct.DeletionTimeout)
	e.Expect(mg, ct.Gone)
	e.Down = false
}

func TestLedgerReads(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"AtRest": {Reason: "A poll doesn't ask the API server for a ledger that the cache lacks.", Run: func(e *ct.Env) {
			e.Equal("reads of the ledger", 0, ledgerReads(e, readyUser(e).resource))
		}},
		"StaleCache": {
			Reason: "A revocation comes before the next resource of its name, even if the cache has yet to see it.",
			Run: func(e *ct.Env) {
				old := readyKey(e)
				e.StaleCache = true
				deleteWithoutRestart(e, old.resource)
				e.DeleteSecret(ct.ConnectionSecret) // As the garbage collector would.
				next := readyKey(e)
				e.Equal("the old and the new key work", []bool{false, true}, []bool{old.works(), next.works()})
			},
		},
		"AfterRevocation": {Reason: "Once the ledger has gone, the reads stop again.", Run: func(e *ct.Env) {
			deleteWithoutRestart(e, readyKey(e).resource)
			e.DeleteSecret(ct.ConnectionSecret)
			e.Equal("reads of the ledger", 0, ledgerReads(e, readyKey(e).resource))
		}},
	})
}
