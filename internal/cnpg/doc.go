// Package cnpg declares the few fields of CloudNativePG's kinds that coderplane sets or reads, and what is known of
// how that operator behaves. Tests check what is composed from them against the real CRDs.
//
//   - cluster.go has the spec of a Cluster, and cluster_status.go what its status tells.
//   - pod.go has its instances, and parameters.go what CloudNativePG does with the parameters of PostgreSQL.
//   - backup.go has the kinds for backups, and s3.go the settings of S3 that an ObjectStore has no field for.
package cnpg
