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
		show("provisioner-key", coder.ProvisionerKey)
	} else {
		mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
		show("env", os.Getenv)
	}
	log.Fatal(http.ListenAndServe(cmp.Or(os.Getenv("CODER_HTTP_ADDRESS"), ":8080"), mux))
}
