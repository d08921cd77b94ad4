// Command standin takes the place of the parts of Coder that its open-source binary lacks.
//
//	standin server     a licensed Coder, played by codertest, whose owner has the token in OWNER_TOKEN
//	standin COMMAND    a proxy or a provisioner, which does nothing but show its environment
package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/internal/coder/codertest"
)

func main() {
	mux := http.NewServeMux()
	// show serves a value that a test compares.
	show := func(path string, lookup func(string) string) {
		mux.HandleFunc("GET /standin/"+path+"/{name}", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, lookup(r.PathValue("name")))
		})
	}

	if len(os.Args) > 1 && os.Args[1] == "server" {
		coder := codertest.New()
		coder.SeedOwner(os.Getenv("OWNER_TOKEN"))
		mux.Handle("/", coder)
		mux.HandleFunc("GET /standin/license", func(http.ResponseWriter, *http.Request) { coder.SeedLicense() })
		show("proxy-token", coder.ProxyToken)
		mux.HandleFunc("GET /standin/register/{token}", func(_ http.ResponseWriter, r *http.Request) {
			for _, name := range coder.ProxyNames() {
				if coder.ProxyToken(name) == r.PathValue("token") {
					coder.SeedProxyHealth(name, codersdk.ProxyHealthy)
				}
			}
		})
		mux.HandleFunc("GET /standin/unreachable/{name}", func(_ http.ResponseWriter, r *http.Request) {
			coder.SeedProxyHealth(r.PathValue("name"), codersdk.ProxyUnreachable)
		})
		show("provisioner-key", coder.ProvisionerKey)
	} else {
		mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
		show("env", os.Getenv)
		primary, token := os.Getenv("CODER_PRIMARY_ACCESS_URL"), os.Getenv("CODER_PROXY_SESSION_TOKEN")
		res, err := http.Get(primary + "/standin/register/" + token)
		if err != nil {
			log.Fatal(err)
		}
		res.Body.Close()
	}
	log.Fatal(http.ListenAndServe(cmp.Or(os.Getenv("CODER_HTTP_ADDRESS"), ":8080"), mux))
}
