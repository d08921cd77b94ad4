package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/test/fixture"
)

func TestCheckout(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(filepath.Join(fixture.Root(), fileTable))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("run `make generate`: %s is stale: -want, +got:\n%s", fileTable, diff)
	}
}

func TestOptionRows(t *testing.T) {
	kept := option{env: "KEPT", valueType: "text"}
	dropped := option{env: "DROPPED", valueType: "text"}
	got := optionRows([]release{
		{version: "v1", commands: map[string][]option{"Server": {kept, dropped}, "Proxy": {kept}}},
		{version: "v2", commands: map[string][]option{"Server": {kept}, "Proxy": {kept}}},
	})
	want := []string{
		`env: "DROPPED", flag: "", value: text, first: "v1", last: "v1", commands: Server`,
		`env: "KEPT", flag: "", value: text, first: "v1", last: "v2", commands: Proxy | Server`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
