package database

import (
	"strings"

	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
)

// Original describes the database that the spec points to, for a rehearsal that is to copy it.
func Original(spec Spec, facts *Facts) rehearsal.Original {
	if !facts.External {
		return clusterAsOriginal(spec, facts, spec.Secret().Name)
	}
	value, _ := connectionURL(spec, facts.Workload)
	address, err := parseAsCoder(strings.TrimSpace(value.Text))
	if err != nil || !isPostgresURL(address) {
		return rehearsal.AtKeywords(value.Text, facts.Workload.Env)
	}
	return rehearsal.AtURL(address, facts.Workload.Env)
}

// clusterAsOriginal describes a database that is as large as our Cluster, and whose credentials are in a Secret.
func clusterAsOriginal(spec Spec, facts *Facts, credentials string) rehearsal.Original {
	original := rehearsal.Original{Secret: credentials, PullSecrets: pullSecrets(spec)}
	if facts.Cluster != nil {
		volume := volumeLike(facts.Cluster.Spec.Storage)
		original.Image = facts.runningImage()
		original.Size = volume.Size
		original.StorageClass = volume.StorageClass
	}
	return original
}
