package database

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestBuild(t *testing.T) {
	const archives = "backup: {objectStore: {destinationPath: 's3://a'}}"
	store := &cnpg.ObjectStoreSpec{}
	for reason, tc := range map[string]struct {
		spec     string
		decision Decision
		want     string
	}{
		"an external database has a record": {"", Decision{External: "external-a"}, "ConfigMap"},
		"ours is a Cluster":                 {"", Decision{Cluster: &Cluster{}}, "Cluster"},
		"a restore reads from a store":      {restores, Decision{Cluster: &Cluster{}, RecoveryStore: store}, "ObjectStore Cluster"},
		"a schedule follows its archive":    {archives, Decision{Cluster: &Cluster{}, BackupStore: store, Backups: BackupDecision{Archive: "a"}}, "Cluster ObjectStore ScheduledBackup"},
		"an upgrade has its own backup":     {backups, Decision{Cluster: &Cluster{}, Backups: BackupDecision{UpgradeKey: "k"}}, "Cluster Backup"},
		"an undecided one gets nothing":     {archives, Decision{}, "none"},
	} {
		s := specOf(t, tc.spec)
		table.Check(t, reason, tc.want, table.Kinds(append(Build(s, &tc.decision), BuildUpgradeBackup(s, &tc.decision, true)...)))
	}
}

func TestCluster(t *testing.T) {
	const common = "{instances: 2, enablePDB: true, smartShutdownTimeout: 5, " +
		"inheritedMetadata: {labels: {coder.com/report-pod: 'true'}}, "
	for spec, want := range map[string]string{
		"storage: {storageClassName: fast}": "storage: {size: 8Gi, storageClass: fast}",
		"backup: {volumeSnapshot: {className: snap}}": `storage: {size: 8Gi},
			backup: {volumeSnapshot: {className: snap}}`,
		"backup: {objectStore: {destinationPath: 's3://a'}}": `storage: {size: 8Gi}, plugins: [{isWALArchiver: true,
			name: barman-cloud.cloudnative-pg.io, parameters: {barmanObjectName: coder-db, serverName: folder}}]`,
	} {
		got := buildCluster(specOf(t, spec), &Cluster{Instances: 2, Budget: true, Size: "8Gi", ServerName: "folder"}, Record{})
		table.Check(t, spec, table.Parse[cnpg.ClusterSpec](t, common+want+"}"), got.Object.(*cnpg.Cluster).Spec)
	}
}

func TestObjectStore(t *testing.T) {
	const secret = ", credentialsSecretRef: {name: s}"
	for store, want := range map[string]string{
		"'s3://a'":             "s3Credentials: {inheritFromIAMRole: true}",
		"'gs://a'":             "googleCredentials: {gkeEnvironment: true}",
		"'https://a'":          "azureCredentials: {inheritFromAzureAD: true}",
		"'gs://a'" + secret:    "googleCredentials: {applicationCredentials: {name: s, key: APPLICATION_CREDENTIALS}}",
		"'https://a'" + secret: "azureCredentials: {connectionString: {name: s, key: CONNECTION_STRING}}",
		"'s3://a'" + secret: `s3Credentials: {accessKeyId: {name: s, key: ACCESS_KEY_ID},
			secretAccessKey: {name: s, key: ACCESS_SECRET_KEY}}`,
	} {
		c := storeConfiguration(table.Parse[v1alpha1.ObjectStore](t, "{destinationPath: "+store+"}"))
		table.Check(t, store, table.Parse[cnpg.StoreConfiguration](t, want), cnpg.StoreConfiguration{S3: c.S3, Google: c.Google, Azure: c.Azure})
	}
}

func TestSidecarResources(t *testing.T) {
	for database, want := range map[string]string{
		"":                     "",
		"requests: {cpu: '2'}": "requests: {cpu: 100m}",
		"requests: {cpu: 10m, hugepages-2Mi: 2Mi}": "requests: {cpu: 10m}",
		"limits: {cpu: '4', memory: 512Mi}":        "{requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: '1', memory: 512Mi}}",
	} {
		got := sidecarResources(table.Parse[*corev1.ResourceRequirements](t, database))
		table.Check(t, "The sidecar should have what a quota demands of "+database, table.Parse[corev1.ResourceRequirements](t, want), got)
	}
}

func TestSixFields(t *testing.T) {
	for schedule, want := range map[string]string{
		"": "0 0 2 * * *", " 30  1 * * * ": "0 30 1 * * *", "5 30 1 * * *": "5 30 1 * * *", "@daily": "@daily",
	} {
		table.Check(t, "CloudNativePG should get the seconds first.", want, sixFields(schedule))
	}
}

func TestKeep(t *testing.T) {
	s, f := atRest(t, "")
	f.Workload.Keys = plan.Keys{keyCluster, keySchedule + "a"}
	table.Check(t, "A Cluster that is only kept should go on archiving.",
		"keep:database keep:recovery-store keep:backup-store keep:database-network-policy keep:database-record keep:backup-schedule-a",
		table.Kinds(Build(s, Keep(f))))
}
