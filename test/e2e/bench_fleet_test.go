//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/test/fixture"
)

var fleetSize = flag.Int("fleet", 1000, "how many control planes BenchmarkFleet makes")

var kindFleetMember = schema.FromAPIVersionAndKind("coder.com/v1alpha1", "CoderControlPlane")

// BenchmarkFleet has real Crossplane and the function converge many control planes, each in a namespace of its own,
// and then watches them rest. A fleet of a fifth the size comes first. There are no pods: see startFleetCluster.
func BenchmarkFleet(b *testing.B) {
	b.Run(fmt.Sprint(*fleetSize/5), func(b *testing.B) { measureFleet(b, *fleetSize/5) })
	b.Run(fmt.Sprint(*fleetSize), func(b *testing.B) { measureFleet(b, *fleetSize).measureRest() })
}

// measureFleet starts a cluster, and reports what it takes to fill it and to list it.
func measureFleet(b *testing.B, size int) *fleetCluster {
	f := startFleetCluster(b)
	// The first starts Crossplane's watches, and isn't counted.
	f.converge(1)

	var took time.Duration
	for b.Loop() {
		took += f.converge(size)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds()/float64(b.N), "converge-s")
	b.ReportMetric(f.cpu()["crossplane"].Seconds(), "crossplane-converge-cpu-s")
	b.ReportMetric(f.peak("crossplane"), "crossplane-MiB")

	// Crossplane's last passes would take the cores from the command.
	f.settle()
	start := time.Now()
	list := status.Cmd{AllNamespaces: true, Output: cli.Text}
	f.must(list.Run(ctx, &cli.Env{Kubeconfig: filepath.Join(f.dir, "kubeconfig"), Out: io.Discard, Err: io.Discard}))
	b.ReportMetric(time.Since(start).Seconds(), "status-s")
	return f
}

// measureRest adds the provider, and reports what is written and spent while nothing changes.
func (f *fleetCluster) measureRest() {
	b := f.b
	f.startProvider()
	f.settle()
	// Long enough for Crossplane to come back to each of them: the function's TTL, and the jitter that is added to it.
	const rest = 330 * time.Second
	before, applies, events := f.versions(), f.requests(`resource="deployments"`, `verb="APPLY"`), f.eventWrites()
	f.rest(rest)
	after := f.versions()
	passes, events := f.requests(`resource="deployments"`, `verb="APPLY"`)-applies, f.eventWrites()-events

	if err := same("resource versions at rest", before, after); err != nil {
		b.Error(err)
	}
	if passes < float64(len(f.members)) {
		b.Errorf("Crossplane made %.0f passes over %d control planes, too few to show that they rest", passes, len(f.members))
	}
	objects := len(after)
	maps.DeleteFunc(after, func(name, version string) bool { return before[name] == version })
	b.ReportMetric(float64(objects), "objects")
	b.ReportMetric(float64(len(after)), "written-at-rest")
	b.ReportMetric(passes/float64(len(f.members))/rest.Minutes(), "passes/plane/min")
	b.ReportMetric(events/float64(len(f.members))/rest.Minutes(), "events/plane/min")
}

// converge adds control planes, and returns the time from the first apply until all are Ready.
func (f *fleetCluster) converge(n int) time.Duration {
	f.b.Helper()
	var added []string
	for range n {
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-"}}
		f.must(f.Create(ctx, ns))
		added = append(added, ns.Name)
	}
	f.members = append(f.members, added...)

	start := time.Now()
	for _, ns := range added {
		xr := manifest.New(kindFleetMember.GroupVersion().String(), kindFleetMember.Kind, ns, "coder")
		xr.Object["spec"] = map[string]any{}
		f.must(poll(func() error { return f.Create(ctx, xr) })) // The first waits for the XRD.
	}
	// One at a time, since listing them all again and again would be a load of its own.
	for _, ns := range added {
		f.waitReady(manifest.New(kindFleetMember.GroupVersion().String(), kindFleetMember.Kind, ns, "coder"))
	}
	return time.Since(start)
}

// startProvider gives each control plane what bootstrap would, against a fake Coder of its own.
func (f *fleetCluster) startProvider() {
	f.b.Helper()
	// The provider keeps its deeds there.
	f.must(f.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "crossplane-system"}}))
	f.start("provider", f.tool("PROVIDER"), "--metrics-address=0", "--health-address=0")
	var all []*manifest.Object
	for _, ns := range f.members {
		fake := httptest.NewServer(codertest.New())
		f.b.Cleanup(fake.Close)
		for _, name := range []string{"providerconfig", "operatoraccess", "user"} {
			o := sure(manifest.Read(filepath.Join(fixture.Root(), "examples", "provider", name+".yaml")))[0]
			if o.SetNamespace(ns); name == "providerconfig" {
				f.must(unstructured.SetNestedField(o.Object, fake.URL, "spec", "url"))
			} else {
				all = append(all, o)
			}
			f.must(f.Create(ctx, o))
		}
	}
	for _, o := range all {
		f.waitReady(o)
	}
}

func (f *fleetCluster) waitReady(o *manifest.Object) {
	f.b.Helper()
	f.must(poll(func() error {
		if err := f.Get(ctx, client.ObjectKeyFromObject(o), o); err != nil {
			return err
		}
		return expect(meta.IsStatusConditionTrue(conditions(o), "Ready"), "%s is not Ready:%s", o.GetNamespace(), format(conditions(o)))
	}))
}

// settle waits out the passes that the last changes of the start have set off.
func (f *fleetCluster) settle() {
	f.b.Helper()
	f.must(poll(func() error {
		before := f.versions()
		time.Sleep(lull)
		return same("resource versions after the start", before, f.versions())
	}))
}

// versions returns the resource version of every control plane, and of all that they compose.
func (f *fleetCluster) versions() map[string]string {
	f.b.Helper()
	all := map[string]string{}
	for _, kind := range []schema.GroupVersionKind{kindFleetMember, kindCluster, kindDeployment, kindService, kindServiceAccount, kindRole, kindRoleBinding,
		kindSecret, managedKind("OperatorAccess"), managedKind("User")} {
		l := &metav1.PartialObjectMetadataList{}
		l.SetGroupVersionKind(kind)
		f.must(f.List(ctx, l))
		for _, o := range l.Items {
			if strings.HasPrefix(o.Namespace, "team-") {
				all[fmt.Sprintf("%s %s/%s", kind.Kind, o.Namespace, o.Name)] = o.ResourceVersion
			}
		}
	}
	return all
}

func (f *fleetCluster) eventWrites() float64 {
	return f.requests(`resource="events"`, `verb="POST"`) + f.requests(`resource="events"`, `verb="PATCH"`)
}

// requests returns how many the API server has answered for a resource and a verb, given as metric labels.
func (f *fleetCluster) requests(resource, verb string) (total float64) {
	f.b.Helper()
	metrics, err := kubernetes.NewForConfigOrDie(f.config).RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	f.must(err)
	for line := range strings.Lines(string(metrics)) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), "} ")
		if strings.HasPrefix(series, "apiserver_request_total{") && strings.Contains(series, resource) && strings.Contains(series, verb) {
			n, err := strconv.ParseFloat(value, 64)
			f.must(err)
			total += n
		}
	}
	return total
}
