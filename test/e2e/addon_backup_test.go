//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	kindBackup      = schema.FromAPIVersionAndKind("postgresql.cnpg.io/v1", "Backup")
	kindObjectStore = schema.FromAPIVersionAndKind("barmancloud.cnpg.io/v1", "ObjectStore")
)

// exampleSource is the line of examples/backup/restore.yaml that names the archive.
const exampleSource = "serverName: coder-db-f3855488ea"

func TestAddOnBackup(t *testing.T) {
	t.Parallel()
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	const older, newer = "ghcr.io/coder/coder:v2.34.18", "ghcr.io/coder/coder:v2.35.2"
	s3, ns := newBucket(t), newNamespace(t)
	ns.storeBucketPassword(bucketPassword)
	xr := ns.applyFile("examples/backup/xr.yaml",
		"0 2 * * *", distantSchedule(),
		"destinationPath:", "endpointURL: "+s3.url+"\n        destinationPath:",
		"\nspec:", "\nspec:\n  bootstrap: {adminUsers: [{username: admin, email: admin@example.com}]}")

	var first string
	step(t, "The first backup is taken at once, and the status shows it", func() {
		xr.waitReady()
		first = waitBackedUp(xr, s3, "")
	})

	step(t, "Wrong credentials show in a condition, and leave Ready alone", func() {
		ns.storeBucketPassword("wrong-password")
		eventually(t, "archiving fails", func() error {
			closeLog(xr)
			c, err := xr.hasCondition("BackupReady=False/BackupFailed")
			return errors.Join(err, expect(strings.Contains(c.Message, "credentials"), "it says: %s", c.Message))
		})
		xr.waitReady()
	})

	var before *object
	step(t, "An upgrade waits while its backup fails", func() {
		pod := ns.pod("coder").UID
		xr.patch(`spec: {image: %q}`, newer)
		xr.waitCondition("Upgrading=True/BackupFailed")
		before = upgradeBackup(ns)
		xr.waitCondition("Upgrading=True/BackupFailed", before.name, "Delete it")
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
		must(t, same("the Deployment's image", older, ns.object(kindDeployment, "coder").field("spec.template.spec.containers[0].image")))
	})

	step(t, "It goes on once a backup has succeeded", func() {
		ns.storeBucketPassword(bucketPassword)
		waitArchived(xr, s3)
		before.replace()
		must(t, same("the last backup", before.name, waitBackedUp(xr, s3, first)))
		xr.waitField("status.image", newer)
		xr.waitReady()
		done, started := sure(time.Parse(time.RFC3339, before.field("status.stoppedAt"))), ns.pod("coder").CreationTimestamp.Time
		must(t, expect(!started.Before(done), "the new version started at %s, and the backup ended at %s", started, done))
	})

	var restored *object
	step(t, "A restore has what was made until its point in time, and nothing later", func() {
		c, admin := operator(xr), firstAdmin(xr)
		c.addUser("early") // After the last backup, so only the log has it.
		target := sql(xr, `SELECT to_json(now()) #>> '{}'`)
		c.addUser("late")
		waitArchived(xr, s3)

		restored = ns.applyFile("examples/backup/restore.yaml",
			older, newer,
			"2026-01-31T09:00:00Z", target,
			exampleSource, s3.source(xr),
			"\n  database:", fmt.Sprintf(`
  bootstrap: {operatorSecretRef: {name: coder-operator}}
  database:
    backup: {objectStore: %s}`, s3.store()))
		restored.waitReady()
		must(t, same("the administrator", ns.coder("coder").signIn(admin).ID, ns.coder("restored").signIn(admin).ID))
		must(t, same("users", []string{"admin", "coderplane-operator", "early"}, operator(restored).usernames()))
		must(t, same("provisioners", 0, builtInProvisioners(restored)))
	})

	step(t, "It archives beside its source, and not over it", func() {
		waitBackedUp(restored, s3, "")
		log := waitArchived(restored, s3)
		must(t, expect(!s3.has(xr, log), "the source's archive has the copy's log %s", log))
	})
}

// quota refuses a container that requests no CPU, since its LimitRange fills in only the memory.
const quota = `
apiVersion: v1
kind: LimitRange
metadata: {name: team}
spec: {limits: [{type: Container, defaultRequest: {memory: 64Mi}, max: {memory: 2Gi}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {requests.cpu: "4", limits.memory: 32Gi}}`

const resources = "resources: {requests: {cpu: 10m}}"

func TestAddOnBackupLater(t *testing.T) {
	t.Parallel()
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	s3, ns := newBucket(t), newNamespace(t)
	ns.storeBucketPassword(bucketPassword)
	ns.apply(quota).waitField("status.hard[requests.cpu]", "4")
	xr := ns.apply(`{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: coder}, spec: {%s, database: {%[1]s}}}`, resources)
	xr.waitReady()
	owner := ns.coder("coder").setUp(firstUser)

	var first string
	step(t, "Backups that are added to a running database wait for its restart, and the first succeeds", func() {
		primary := ns.object(kindPod, "coder-db-1")
		old, states := primary.field("metadata.uid"), xr.watch()
		xr.patch(`spec: {database: {backup: {schedule: %q, objectStore: %s}}}`, distantSchedule(), s3.store())
		eventually(t, "there is a Backup", func() error { return expect(len(ns.all(kindBackup)) > 0, "there is none") })
		must(t, expect(primary.field("metadata.uid") != old, "the backup began before the database had the plugin"))
		first = waitBackedUp(xr, s3, "")
		xr.waitReady()
		checkNoFault(t, states())
	})

	step(t, "Another destination gets a backup at once", func() {
		// Sooner, the plugin could still have the old one in its cache.
		consistently(t, 12*time.Second, "one backup is all", func() error { return same("Backups", 1, len(ns.all(kindBackup))) })
		xr.patch(`spec: {database: {backup: {objectStore: {destinationPath: "s3://example-backups/moved"}}}}`)
		waitBackedUp(xr, s3, first)
	})

	step(t, "It can be restored from there, and Coder starts only once that database stays up", func() {
		restored := ns.applyFile("examples/backup/restore.yaml",
			`targetTime: "2026-01-31T09:00:00Z"`, "",
			"example-backups/coder", "example-backups/moved",
			"\n  database:", fmt.Sprintf("\n  %s\n  database:\n    %[1]s", resources),
			exampleSource, s3.source(xr))
		restored.waitReady()
		database := ns.object(kindCluster, "restored-db").waitCondition("Ready=True").LastTransitionTime
		started := ns.pod("restored").CreationTimestamp
		must(t, expect(!started.Before(&database), "Coder started at %s, and its database last at %s", started, database))
		must(t, same("the owner", owner.ID, ns.coder("restored").signIn(firstUser).ID))
	})
}

// distantSchedule adds no backup while a story runs, at whatever time of day.
func distantSchedule() string {
	return fmt.Sprintf("0 %d * * *", time.Now().UTC().Add(12*time.Hour).Hour())
}

// sql runs statements as the superuser of a control plane's database, and returns what they select.
func sql(xr *object, statements string) string {
	xr.ns.t.Helper()
	return sqlIn(xr.ns, xr.name+"-db", statements)
}

// sqlIn is sql for any Cluster, such as one that going back has made.
func sqlIn(ns *namespace, cluster, statements string) string {
	ns.t.Helper()
	primary := &corev1.Pod{}
	must(ns.t, ns.object(kindPod, cluster+"-1").read(primary))
	return strings.TrimSpace(ns.exec(primary, "psql", "--dbname", "coder", "--quiet", "--tuples-only", "--no-align", "--command", statements))
}

// closeLog ends the current file of the write-ahead log, as PostgreSQL does every five minutes, and returns its name.
func closeLog(xr *object) string {
	xr.ns.t.Helper()
	return sql(xr, "SELECT pg_walfile_name(pg_switch_wal())")
}

// waitArchived waits until all that the database has stored is in its archive, and returns the last file's name.
func waitArchived(xr *object, s3 *bucket) string {
	xr.ns.t.Helper()
	log := closeLog(xr)
	eventually(xr.ns.t, "the archive has "+log, func() error {
		sql(xr, "SELECT pg_reload_conf()") // Wakes the archiver, which rests for a minute after a failure.
		return expect(s3.has(xr, log), "it is missing")
	})
	return log
}

// waitBackedUp waits until the status shows a good backup other than the previous one, checks that the
// archive has its data, and returns its name.
func waitBackedUp(xr *object, s3 *bucket, previous string) (name string) {
	t := xr.ns.t
	t.Helper()
	eventually(t, xr.String()+" has a new backup", func() error {
		name = xr.field("status.database.lastBackup")
		_, err := xr.hasCondition("BackupReady=True")
		return errors.Join(err, expect(name != absent && name != previous, "its last backup is %q", name))
	})
	backup := xr.ns.object(kindBackup, name)
	must(t, same("the Backup's phase", "completed", backup.field("status.phase")))
	xr.waitField("status.database.lastBackupTime", backup.field("status.stoppedAt"))
	data := "base/" + backup.field("status.backupId") + "/data.tar.gz"
	must(t, expect(s3.has(xr, data), "the archive lacks %s", data))
	return name
}

func upgradeBackup(ns *namespace) *object {
	ns.t.Helper()
	for _, u := range ns.all(kindBackup) {
		if strings.HasPrefix(u.GetName(), "coder-db-before-") {
			return ns.object(kindBackup, u.GetName())
		}
	}
	ns.t.Fatal("there is no Backup for the upgrade")
	return nil
}

func (c *coder) addUser(name string) {
	c.ns.t.Helper()
	me, err := c.User(ctx, codersdk.Me)
	must(c.ns.t, err)
	_, err = c.CreateUserWithOrgs(ctx, codersdk.CreateUserRequestWithOrgs{
		Username: name, Email: name + "@example.com", Password: firstUser.password, OrganizationIDs: me.OrganizationIDs,
	})
	must(c.ns.t, err)
}

// usernames are sorted.
func (c *coder) usernames() (names []string) {
	c.ns.t.Helper()
	all, err := c.Users(ctx, codersdk.UsersRequest{})
	must(c.ns.t, err)
	for _, u := range all.Users {
		names = append(names, u.Username)
	}
	slices.Sort(names)
	return names
}
