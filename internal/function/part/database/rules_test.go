package database

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/test/table"
)

const (
	backups  = "backup: {volumeSnapshot: {}}"
	restores = "recovery: {objectStore: {destinationPath: 's3://a', serverName: a}}"
)

func specOf(t *testing.T, text string) Spec {
	t.Helper()
	return Spec{
		Database: table.Parse[v1alpha1.Database](t, text), Workload: workload.Server.Spec(table.XR, &v1alpha1.Workload{}),
		UserSet: func(...string) bool { return true },
	}
}

// A change takes a Coder at rest on its Cluster to the state of a case.
type change func(*Spec, *Facts)

func atRest(t *testing.T, spec string, changes ...change) (Spec, *Facts) {
	t.Helper()
	s, f := specOf(t, spec), &Facts{
		Workload: &workload.Facts{State: rollout.ScaledUp, Serving: true},
		ID:       "cluster-a", Previous: "cluster-a", Origin: annotation.OriginNew,
		Image: "coder:v2.30.0", Record: Record{Image: "coder:v2.30.0", Version: "v2.30.0"},
		Cluster: table.Parse[*cnpg.Cluster](t, `{spec: {storage: {size: 8Gi}},
			status: {readyInstances: 1, conditions: [{type: Ready, status: 'True'}]}}`),
	}
	for _, c := range changes {
		c(&s, f)
	}
	return s, f
}

func down(_ *Spec, f *Facts)     { f.Cluster.Status = cnpg.ClusterStatus{} }
func deleting(_ *Spec, f *Facts) { f.Cluster.DeletionTimestamp = new(metav1.Unix(1, 0)) }
func vanished(_ *Spec, f *Facts) { f.Cluster, f.ID = nil, annotation.NewCluster }
func replaced(_ *Spec, f *Facts) { f.ID = "cluster-b" }
func external(_ *Spec, f *Facts) { f.Cluster, f.External, f.ID = nil, true, "external-a" }
func inUse(_ *Spec, f *Facts)    { f.Previous = f.ID }
func missing(_ *Spec, f *Facts)  { f.Missing = "a Secret" }

func fresh(_ *Spec, f *Facts) { f.Workload, f.Previous, f.Record = &workload.Facts{}, "", Record{} }

func image(tag string) change { return func(_ *Spec, f *Facts) { f.Image = "coder:" + tag } }

func confirmed(from, to string) change {
	return func(_ *Spec, f *Facts) { f.Confirmation = names.Hash(from, to) }
}

func backup(phase string) change {
	return func(_ *Spec, f *Facts) {
		f.UpgradeBackup = &cnpg.Backup{}
		f.UpgradeBackup.Status.Phase = phase
	}
}

func podOn(id annotation.DatabaseID) change {
	return func(_ *Spec, f *Facts) {
		f.Workload.Serving, f.Workload.Pods = false, []workload.Pod{{Alive: true, Database: id}}
	}
}

func TestRules(t *testing.T) {
	type changes = []change
	upgrade := image("v2.31.0")
	backupBeforeUpgrade := func(s Spec, f *Facts) []rollout.Constraint { return rollout.KeepPods.For(AwaitedBackup(s, f)) }
	for reason, tc := range map[string]struct {
		rule    func(Spec, *Facts) []rollout.Constraint
		spec    string
		changes changes
		want    string
	}{
		"the same database needs no guard":  {guardData, "", nil, "none"},
		"nor does a first one":              {guardData, "", changes{fresh, vanished}, "none"},
		"a move freezes":                    {guardData, "", changes{external}, "Freeze/DatabaseChanged"},
		"until it is confirmed":             {guardData, "", changes{external, confirmed("cluster-a", "external-a")}, "none"},
		"by the code of that very move":     {guardData, "", changes{external, confirmed("cluster-a", "external-b")}, "Freeze/DatabaseChanged"},
		"a lost Cluster is not made anew":   {guardData, "", changes{vanished}, "Freeze/DatabaseVanished"},
		"nor one that is being deleted":     {guardData, "", changes{deleting}, "Freeze/DatabaseVanished"},
		"another in its place stops Coder":  {guardData, "", changes{replaced}, "Stop/DatabaseVanished Freeze/DatabaseVanished"},
		"a code outlasts the new Cluster":   {guardData, "", changes{replaced, confirmed("cluster-a", "cluster")}, "none"},
		"a lost source keeps the Cluster":   {guardData, "", changes{missing}, "Freeze/SourceMissing"},
		"a first start waits":               {waitForDatabase, "", changes{fresh, down}, "KeepPods/Waiting"},
		"pods may be edited in an outage":   {waitForDatabase, "", changes{down}, "none"},
		"but not be moved into one":         {waitForDatabase, "", changes{replaced, down}, "KeepPods/Waiting"},
		"a clone waits for its source":      {waitForDatabase, "recovery: {controlPlaneRef: {name: a}}", changes{fresh, vanished}, "KeepPods/SourceMissing"},
		"a restore is awaited":              {waitForRestore, restores, changes{fresh, down}, "KeepPods/Waiting"},
		"until the Cluster is Ready":        {waitForRestore, restores, changes{fresh}, "none"},
		"an upgrade waits for its backup":   {backupBeforeUpgrade, backups, changes{upgrade}, "KeepPods/BackingUp"},
		"also if that fails":                {backupBeforeUpgrade, backups, changes{upgrade, backup("failed")}, "KeepPods/BackupFailed"},
		"until that completes":              {backupBeforeUpgrade, backups, changes{upgrade, backup("completed")}, "none"},
		"but not if none is taken":          {backupBeforeUpgrade, "", changes{upgrade}, "none"},
		"a stopped Coder awaits a database": {stayDownWithoutDatabase, "", changes{down}, "StayDown/Waiting"},
		"only while that is down":           {stayDownWithoutDatabase, "", nil, "none"},
		"two versions never overlap":        {recreateForUpgrade, "", changes{upgrade}, "Recreate"},
		"another tag of one version may":    {recreateForUpgrade, "", changes{image("2.30.0")}, "none"},
		"a tag that is no version may not":  {recreateForUpgrade, "", changes{image("latest")}, "Recreate"},
		"two databases never overlap":       {recreateForMove, "", changes{external}, "Recreate"},
		"as long as an old pod lives":       {recreateForMove, "", changes{external, inUse, podOn("cluster-a")}, "Recreate"},
		"and no longer":                     {recreateForMove, "", changes{external, inUse, podOn("external-a")}, "none"},
		"old pods must not find new data":   {stopOnReplacedCluster, "", changes{replaced}, "StopKeptPods"},
		"which has another address if own":  {stopOnReplacedCluster, "", changes{external}, "none"},
	} {
		t.Run(reason, func(t *testing.T) {
			table.Check(t, reason, tc.want, table.Constraints(tc.rule(atRest(t, tc.spec, tc.changes...))))
		})
	}
}

func TestRefuseDowngrade(t *testing.T) {
	for reason, tc := range map[string]struct{ tag, allowed, want string }{
		"a later version passes":         {"v2.30.1", "", "none"},
		"an earlier one does not":        {"v2.29.9", "", "spec.image"},
		"nor its release candidate":      {"v2.30.0-rc.1", "", "spec.image"},
		"unless it is allowed":           {"v2.29.9", "v2.29.9", "none"},
		"which allows no other":          {"v2.29.8", "v2.29.9", "spec.image"},
		"a tag can't always be compared": {"latest", "", "none"},
	} {
		_, f := atRest(t, "", image(tc.tag))
		f.AllowedDowngrade = tc.allowed
		table.Check(t, reason, tc.want, table.Field(refuseDowngrade(f)))
	}
}

func TestSize(t *testing.T) {
	for reason, tc := range map[string]struct {
		size, current string
		byDefault     bool
		want, refused string
	}{
		"a new volume gets the default": {"", "", false, "5Gi", "none"},
		"an old one keeps its size":     {"", "8Gi", false, "8Gi", "none"},
		"it grows":                      {"9Gi", "8Gi", false, "9Gi", "none"},
		"a smaller request is refused":  {"7Gi", "8Gi", false, "", fieldSize},
		"a smaller default yields":      {"7Gi", "8Gi", true, "8Gi", "none"},
	} {
		s := Spec{UserSet: func(...string) bool { return !tc.byDefault }}
		got, err := volumeSize(s, "storage", &v1alpha1.Storage{Size: tc.size}, cnpg.Storage{Size: tc.current})
		table.Check(t, reason, []string{tc.want, tc.refused}, []string{got, table.Field(err)})
	}
}

func TestDecideCluster(t *testing.T) {
	type want struct {
		Size   string
		Budget bool
	}
	const ours, adopted = annotation.OriginNew, annotation.OriginAdopted
	for reason, tc := range map[string]struct {
		spec, existing string
		origin         annotation.DataOrigin
		want           want
	}{
		"one instance may be evicted":       {"", "{instances: 1, enablePDB: true}", ours, want{"5Gi", false}},
		"an adopted one may be evicted too": {"", "{instances: 1, enablePDB: true}", adopted, want{"5Gi", false}},
		"a first standby brings the budget": {"instances: 2", "{instances: 1, enablePDB: false}", adopted, want{"5Gi", true}},
		"adopted standbys keep theirs off":  {"", "{instances: 3, enablePDB: false}", adopted, want{"5Gi", false}},
		"a size in pvcTemplate is the size": {
			"", "storage: {pvcTemplate: {resources: {requests: {storage: 50Gi}}}}", adopted, want{"50Gi", false},
		},
	} {
		s, f := atRest(t, tc.spec)
		f.Cluster.Spec, f.Origin = table.Parse[cnpg.ClusterSpec](t, tc.existing), tc.origin
		c, err := decideCluster(s, f, trialVerdict{})
		if err != nil {
			t.Fatal(err)
		}
		table.Check(t, reason, tc.want, want{c.Size, c.Budget})
	}
}
