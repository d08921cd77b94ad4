package monitoring

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	alerting    = "metrics: {enabled: true, serviceMonitor: {}, alerts: {}}"
	objectStore = `objectStore: {destinationPath: "s3://bucket/coder"}`
	snapshots   = "volumeSnapshot: {}, schedule: '@weekly'"

	up         = `up{PODS, pod="a"}`
	connected  = `coder_pubsub_connected{PODS, pod="a"}`
	failed     = `coderd_workspace_latest_build_status{PODS, pod="a", status="failed", template_name="old"}`
	archiveBad = `cnpg_pg_stat_archiver_last_failed_time{INSTANCE}`
	backupGood = `barman_cloud_cloudnative_pg_io_last_available_backup_timestamp{INSTANCE}`
	backupBad  = `barman_cloud_cloudnative_pg_io_last_failed_backup_timestamp{INSTANCE}`
	free       = `kubelet_volume_stats_available_bytes{VOLUME"}`
	freeWAL    = `kubelet_volume_stats_available_bytes{VOLUME-wal"}`
	license    = `coderplane_license_expiry_timestamp_seconds{LICENSE}`
)

// metrics are values by series, in promtool's notation. A plane fills in the words in capitals.
type metrics map[string]string

// hours is a timestamp that stays, so long after the start.
func hours(n int) string { return fmt.Sprintf("%dx60", start+n*3600) }

var healthy = metrics{
	up: "1x60", connected: "1x60", failed: "9x60",
	archiveBad: hours(-2), `cnpg_pg_stat_archiver_last_archived_time{INSTANCE}`: hours(-1),
	backupGood: hours(-22), backupBad: hours(-46),
	`cnpg_collector_last_available_backup_timestamp{INSTANCE}`: "0x60",
	free: "16x60", `kubelet_volume_stats_capacity_bytes{VOLUME"}`: "100x60",
	freeWAL: "16x60", `kubelet_volume_stats_capacity_bytes{VOLUME-wal"}`: "100x60",
	license: hours(31 * 24),
}

// A plane is a control plane, with what it composes.
type plane struct {
	objects

	namespace, name string
}

func newPlane(t *testing.T, namespace, name, backup string) plane {
	t.Helper()
	return plane{namespace: namespace, name: name, objects: rendered(t, true, fmt.Sprintf(`
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {namespace: %s, name: %s}
spec: {%s, bootstrap: {}, licenseSecretRef: {name: license}, database: {metrics: {enabled: true}, backup: {%s}}}`,
		namespace, name, alerting, backup))}
}

// series returns the healthy ones after some changes, with the labels that Prometheus would give them. "" removes one.
func (p plane) series(changes metrics) (all []series) {
	names := map[string]string{}
	for _, o := range p.objects {
		if o.GetKind() != "Service" || o.GetLabels()["coder.com/metrics"] != "" {
			names[o.GetKind()] = o.GetName()
		}
	}
	labels := strings.NewReplacer(
		"PODS", fmt.Sprintf(`namespace=%q, service=%q`, p.namespace, names["Service"]),
		"INSTANCE", fmt.Sprintf(`namespace=%q, pod="%s-12"`, p.namespace, names["Cluster"]),
		"VOLUME", fmt.Sprintf(`namespace=%q, persistentvolumeclaim="%s-12`, p.namespace, names["Cluster"]),
		"LICENSE", fmt.Sprintf(`namespace="crossplane-system", license_namespace=%q, license_name=%q`, p.namespace, names["License"]),
	)
	m := maps.Clone(healthy)
	maps.Copy(m, changes)
	for name, values := range m {
		if values != "" {
			all = append(all, series{labels.Replace(name), values})
		}
	}
	return all
}

type story struct {
	changes metrics
	// at is 2h by default.
	at, want string
}

// tell has each story happen to one plane, while the others are healthy.
func tell(t *testing.T, stories map[string]story, ours plane, others ...plane) {
	t.Helper()
	all := ours.objects
	var healthyOthers []series
	for _, p := range others {
		all = slices.Concat(all, p.objects)
		healthyOthers = append(healthyOthers, p.series(nil)...)
	}
	var tests []unitTest
	for reason, s := range stories {
		var want []alert
		for name := range strings.FieldsSeq(s.want) {
			want = append(want, alert{name, ours.namespace, ours.name})
		}
		tests = append(tests, firing(reason, cmp.Or(s.at, "2h"), append(ours.series(s.changes), healthyOthers...), want...))
	}
	run(t, all, tests...)
}

func TestControlPlane(t *testing.T) {
	second := strings.NewReplacer(`pod="a"`, `pod="b"`).Replace
	fresh := strings.Replace(failed, "old", "new", 1)
	stories := map[string]story{
		"all is well":                 {},
		"the pod doesn't answer":      {changes: metrics{up: "1x20 0x9"}, want: "CoderDown"},
		"there is no pod":             {changes: metrics{up: "1x20 stale"}, want: "CoderDown"},
		"it restarts":                 {changes: metrics{up: "1x23 0"}},
		"another pod answers":         {changes: metrics{up: "0x60", second(up): "1x60"}},
		"the database is unreachable": {changes: metrics{connected: "1x20 0x9"}, want: "CoderDatabaseUnreachable"},
		"it fails over":               {changes: metrics{connected: "1x23 0"}},

		"two more workspaces fail":      {changes: metrics{failed: "9x20 11x9"}, want: "CoderBuildsFailing"},
		"a template's first two fail":   {changes: metrics{fresh: "_x20 2x9"}, want: "CoderBuildsFailing"},
		"one fails, which two pods see": {changes: metrics{failed: "9x20 10x9", second(failed): "9x20 10x9"}},
		"they failed over an hour ago":  {changes: metrics{failed: "9x5 11x30"}},
		"a new pod sees old failures": {
			changes: metrics{up: "1x20 stale", failed: "9x20 stale", second(up): "_x21 1x9", second(failed): "_x21 9x9"},
		},
		"scraping has just begun": {changes: metrics{up: "_x20 1x9", failed: "_x20 9x9"}},

		"archiving fails":          {changes: metrics{archiveBad: hours(0)}, want: "CoderArchivingFailing"},
		"but not for long yet":     {changes: metrics{archiveBad: hours(0)}, at: "10m"},
		"the last backup failed":   {changes: metrics{backupBad: hours(0)}, want: "CoderBackupFailed"},
		"a night has none":         {changes: metrics{backupGood: hours(-25)}, want: "CoderBackupStale"},
		"one is an hour late":      {changes: metrics{backupGood: hours(-23)}},
		"there has never been one": {changes: metrics{backupGood: "0x60", backupBad: "0x60"}, want: "CoderBackupStale"},
		"the first is on its way":  {changes: metrics{backupGood: "0x60", backupBad: "0x60"}, at: "50m"},
		"the plugin tells nothing": {changes: metrics{backupGood: "", backupBad: ""}, want: "CoderBackupStale"},

		"the disk fills":        {changes: metrics{free: "14x60"}, want: "CoderDatabaseDiskFilling"},
		"the log's disk fills":  {changes: metrics{freeWAL: "14x60"}, want: "CoderDatabaseDiskFilling"},
		"the licence will end":  {changes: metrics{license: hours(29 * 24)}, want: "CoderLicenseExpiring"},
		"the licence has ended": {changes: metrics{license: hours(-1)}, want: "CoderLicenseExpiring"},
	}
	// Each name begins or ends as another does, or is too long and odd for a Service and a Cluster.
	plain := newPlane(t, "team", "coder", objectStore)
	odd := newPlane(t, "team", "1.coder"+strings.Repeat("-x", 28), objectStore)
	t.Run("Plain", func(t *testing.T) {
		tell(t, stories, plain, newPlane(t, "other", "coder", objectStore), newPlane(t, "team", "my-coder", objectStore))
	})
	t.Run("Prefixed", func(t *testing.T) { tell(t, stories, newPlane(t, "team", "coder-db-12", objectStore), plain) })
	t.Run("Odd", func(t *testing.T) { tell(t, stories, odd, plain) })
}

func TestWeeklySnapshots(t *testing.T) {
	const good, bad = `cnpg_collector_last_available_backup_timestamp{INSTANCE}`, `cnpg_collector_last_failed_backup_timestamp{INSTANCE}`
	tell(t, map[string]story{
		"one is six days old": {changes: metrics{good: hours(-6 * 24), bad: "0x60"}},
		"one is eight":        {changes: metrics{good: hours(-8 * 24), bad: "0x60"}, want: "CoderBackupStale"},
		"the last failed":     {changes: metrics{good: hours(-6 * 24), bad: hours(0)}, want: "CoderBackupFailed"},
	}, newPlane(t, "team", "coder", snapshots))
}

func TestProxyAndProvisioner(t *testing.T) {
	all := rendered(t, true, fmt.Sprintf(`
{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {namespace: team, name: coder}, spec: {bootstrap: {}}}
---
{apiVersion: coder.com/v1alpha1, kind: WorkspaceProxy, metadata: {namespace: team, name: a}, spec: {controlPlaneRef: {name: coder}, %[1]s}}
---
{apiVersion: coder.com/v1alpha1, kind: CoderProvisioner, metadata: {namespace: team, name: a}, spec: {controlPlaneRef: {name: coder}, %[1]s}}`,
		alerting))
	only := func(service string) []series {
		return []series{{fmt.Sprintf(`up{namespace="team", service=%q}`, service), "1x60"}}
	}
	run(t, all,
		firing("the proxy answers", "1h", only("wsproxy-a-metrics"), alert{"CoderProvisionerDown", "team", "a"}),
		firing("the provisioner answers", "1h", only("provisioner-a-metrics"), alert{"CoderProxyDown", "team", "a"}))
}

func TestCertificates(t *testing.T) {
	const xr = `
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {namespace: team, name: coder}
spec: {accessURL: "https://coder.example.com", metrics: {enabled: true, alerts: {}}, tls: `
	ends := time.Unix(start, 0).Add(14*24*time.Hour + time.Hour)
	run(t, rendered(t, true, xr+"{secretNames: [late, soon]}}"+keyPair(t, "late", ends.AddDate(1, 0, 0))+keyPair(t, "soon", ends)),
		firing("over two weeks are left", "55m", nil),
		firing("less is left", "2h", nil, alert{"CoderCertificateExpiring", "team", "coder"}))

	const issued = xr + "{issuerRef: {name: ca}}}"
	run(t, rendered(t, false, issued),
		firing("it is being issued", "25m", nil),
		firing("it isn't issued", "2h", nil, alert{"CoderCertificateUnusable", "team", "coder"}))
	run(t, rendered(t, true, issued), firing("it is issued", "2h", nil))
}

func keyPair(t *testing.T, name string, ends time.Time) string {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	c := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: ends, DNSNames: []string{"coder.example.com"}}
	certDER, err := x509.CreateCertificate(nil, c, c, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return fmt.Sprintf("\n---\napiVersion: v1\nkind: Secret\nmetadata: {namespace: team, name: %s}\nstringData: {tls.crt: %q, tls.key: %q}", name,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}
