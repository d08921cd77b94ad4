package main

import (
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// FuzzRunFunction mutates whole requests, as JSON. The function recovers from a panic, but must not need to.
func FuzzRunFunction(f *testing.F) {
	clusters := []*cluster{
		production(f, oneAdmin+", "+template+", "+backups),
		newCluster(f, controlPlane, "coder", "{extraEnv: [{name: A, value: '$(B)$$'}], extraArgs: [--access-url, 'http://a'], database: {recovery: {backupRef: {name: b}}}}"),
		newCluster(f, "WorkspaceProxy", "coder", proxyBootstrap),
		newCluster(f, "CoderProvisioner", "coder", "controlPlaneRef: {name: main}"),
		newCluster(f, "CoderWorkspaceAccess", "coder", "controlPlaneRef: {name: main, namespace: a}"),
	}
	for _, c := range clusters {
		server(controlPlane, "coder:v2.30.0")(c)
		c.settle()
		data, err := protojson.Marshal(c.req)
		c.must(err)
		f.Add(data)
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		req := &fnv1.RunFunctionRequest{}
		if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, req) != nil {
			return // gRPC wouldn't deliver it.
		}
		rsp := run(t, req)
		if got := fatal(rsp); strings.Contains(got, "internal error") {
			t.Fatalf("the function panicked: %s", got)
		}
		if _, err := proto.Marshal(rsp); err != nil {
			t.Fatalf("cannot send the response: %v", err)
		}
	})
}
