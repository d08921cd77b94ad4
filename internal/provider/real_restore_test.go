//go:build realcoder

package provider_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// TestRealRestore has a server of its own, since it takes the database back in time.
func TestRealRestore(t *testing.T) {
	server := startCoder(t)
	e := ct.NewReal(t, server.url, provider.Kinds...)
	e.Ready(ct.OperatorAccess())
	e.UseToken(e.Stored(ct.Config, v1alpha1.KeyToken))

	git := of(ct.User("ada"), ct.Token("ada"), ct.Template("starter"), ct.Workspace("dev", "me", "starter"))
	settle := func(all []reconciler.Managed) (ids []string) {
		e.Helper()
		for _, mg := range all {
			for i := 0; i < 480 && e.Settle(mg) == v1alpha1.ReasonBuilding; i++ {
				time.Sleep(250 * time.Millisecond)
			}
			e.Expect(mg, ct.Available)
			if _, isToken := mg.(*v1alpha1.Token); !isToken {
				ids = append(ids, reconciler.StatusID(mg))
			}
		}
		return ids
	}
	apply := func() []reconciler.Managed {
		all := git()
		for _, mg := range all {
			e.Apply(mg)
		}
		return all
	}
	expectOnlyNewToken := func(old string) {
		e.Helper()
		tokens := ct.Get(e.Admin.Tokens(e.Context(), "ada", codersdk.TokensFilter{}))(e)
		e.Equal("the old token works, the new one works, and how many there are", []any{false, true, 1},
			[]any{e.Accepts(old), e.Accepts(e.StoredToken()), len(tokens)})
	}

	all := apply()
	ids := settle(all)
	first := e.StoredToken()
	server.stop()
	server.sql("CREATE DATABASE backup TEMPLATE postgres")
	server.start()

	t.Log("The namespace is lost, and its manifests are applied again.")
	e.LoseNamespace(all, ct.Config)
	all = apply()
	e.Equal("the objects", ids, settle(all))
	expectOnlyNewToken(first)

	t.Log("The account is replaced, and then the database goes back to the backup.")
	e.Must(e.Admin.DeleteUser(e.Context(), ct.Get(e.Admin.User(e.Context(), "ada"))(e).ID))
	e.Equal("the objects are the same", false, slices.Equal(ids, settle(all)))
	server.database = strings.Replace(server.database, "/postgres?", "/backup?", 1)
	server.start()
	e.Equal("the restore has brought the first token back", true, e.Accepts(first))
	e.Equal("the objects", ids, settle(all))
	expectOnlyNewToken(first)
}
