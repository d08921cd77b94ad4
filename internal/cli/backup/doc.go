// Package backup takes a backup of a control plane's database, and prints the manifest that restores it.
//
// cmd.go has the flags, and takes these steps in order:
//
//   - source.go finds the Cluster, its ScheduledBackup and its ObjectStore.
//   - take.go creates a Backup as the schedule would, and await.go waits for it.
//   - restore.go makes the manifest. It starts from what the user wrote (applied.go), and adds the versions that ran
//     and where the backup lies (recovery.go).
//   - needs.go lists the Secrets and ConfigMaps that the manifest names, since no backup holds them.
//   - comments.go puts that list, and all else that a reader must know, above the manifest.
//
// With --go-back it takes none of these steps but the wait: goback.go prints an edit of the control plane itself.
package backup
