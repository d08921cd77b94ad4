package main

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func pick[T any](r *rand.Rand, all ...T) T { return all[r.IntN(len(all))] }

// validName returns a name that an XR may have. Long ones differ only where they will be cut.
func validName(r *rand.Rand) string {
	for {
		name := pick(r, "", "1", "a.", strings.Repeat("a", 45), strings.Repeat("a", 58))
		for range 1 + r.IntN(5) {
			name += pick(r, "a", "0", "-", ".")
		}
		if len(validation.IsDNS1123Subdomain(name)) == 0 {
			return name
		}
	}
}

func TestAnyNameWorks(t *testing.T) {
	kinds := [][2]string{
		{controlPlane, "{metrics: {enabled: true}, tls: {issuerRef: {name: ca}}, " + oneAdmin + ", " + template + ", " + backups + "}"},
		{"WorkspaceProxy", "{metrics: {enabled: true}, " + proxyBootstrap + "}"},
		{"CoderProvisioner", "controlPlaneRef: {name: main}"},
	}
	r, owners := seeded(1), map[string]string{}
	for range 12 {
		name := validName(r)
		for _, kind := range kinds {
			c := newCluster(t, kind[0], name, kind[1])
			server(controlPlane, "coder:v2.30.0")(c)
			c.settle()
			if !c.ready {
				t.Fatalf("%s %q isn't Ready: %s", kind[0], name, fatal(c.rsp))
			}
			for _, composed := range c.composed {
				if owner, taken := owners[composed]; taken && owner != id(c.xr) {
					t.Errorf("%s and %s both compose %s", owner, id(c.xr), composed)
				}
				owners[composed] = id(c.xr)
				if faults := nameFaults(c.objects[composed]); len(faults) > 0 {
					t.Errorf("%s composes %s: %v", id(c.xr), composed, faults)
				}
			}
		}
	}
}

func nameFaults(o *object) []string {
	faults := validation.IsDNS1123Subdomain(o.GetName())
	if o.GetKind() == "Service" || o.GetKind() == "Cluster" {
		faults = validation.IsDNS1035Label(o.GetName())
	}
	if o.GetKind() == "Cluster" && len(o.GetName()) > 50 {
		faults = append(faults, "longer than 50")
	}
	if o.GetKind() == "ScheduledBackup" && len(o.GetName()) > 48 {
		faults = append(faults, "its Backups' names would be no label values")
	}
	for _, value := range o.GetLabels() {
		faults = append(faults, content.IsLabelValue(value)...)
	}
	return faults
}

// TestNothingIsWithdrawn breaks a running control plane in random ways. The cluster itself checks,
// in each pass, that the Cluster and the running Deployment stay.
func TestNothingIsWithdrawn(t *testing.T) {
	const spec = "envFrom: [{secretRef: {name: env}}], " + oneAdmin
	for seed := range 10 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, c := seeded(seed), newCluster(t, controlPlane, "coder", "{expose: {ingress: {host: a.example.com, tls: {secretName: tls}}}, "+spec+"}")
			own := []string{secret("env", "A", "b"), tlsSecret("tls", "a.example.com")}
			for _, text := range own {
				c.put(text)
			}
			c.settle()

			for range 25 {
				name := pick(r, slices.Sorted(maps.Keys(c.objects))...)
				switch r.IntN(4) {
				case 0:
					fault(name, pick(r, databaseDown, podsStarting, stalled, failing("Unreachable"), "{}"))(c)
				case 1:
					if !strings.HasPrefix(name, "Cluster/") {
						remove(name)(c)
					}
				case 2:
					heal(name)(c)
					c.put(pick(r, own...))
				}
				c.runControllers()
				mayClose := c.ownerUnknown()
				c.pass()
				c.checkStable()
				if deleted := c.ask("deleted"); deleted != "nothing" && (deleted != "Ingress/coder" || !mayClose) {
					t.Fatalf("withdrawn: %s", deleted)
				}
				c.deleted = nil
			}

			clear(c.faults)
			for _, text := range own {
				c.put(text)
			}
			c.settle()
			if !c.ready {
				t.Errorf("it doesn't heal: %s", toJSON(c.xr.Object["status"]))
			}
		})
	}
}

// ownerUnknown reports whether both records that Coder has an owner are lost: the Service is gone, and the
// OperatorAccess is gone too or has not been Ready since it was made. Only then may the route close.
func (c *cluster) ownerUnknown() bool {
	o := c.objects[operator]
	return c.objects["Service/coder"] == nil &&
		field(o, "metadata.annotations[coder.com/initialized]") == "" && field(o, "status.conditions[0].status") != "True"
}

// checkStable repeats the last request, which must give the same bytes.
func (c *cluster) checkStable() {
	marshal := func(rsp *fnv1.RunFunctionResponse) []byte {
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(rsp)
		c.must(err)
		return data
	}
	if !bytes.Equal(marshal(c.rsp), marshal(run(c.t, c.req))) {
		c.t.Error("the same request gave other bytes")
	}
}

func TestOutputIsStable(t *testing.T) {
	c := production(t, "podLabels: {a: b, c: d, e: f}, "+template+", bootstrap: {adminUsers: ["+adminA+"], adminGroups: [a, b, c]}")
	for range 20 {
		c.checkStable()
	}
}
