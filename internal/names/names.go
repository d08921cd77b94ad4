// Package names derives the names of composed objects from that of a composite.
//
// A name that is valid stays as it is. Any other is cleaned, cut, and given a hash of what it was,
// so that distinct names stay distinct. Changing any of this renames what users run.
//
// names.go has those names, and image.go reads the version of Coder from the name of an image.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// maxCluster is CloudNativePG's limit.
	maxCluster = 50
	// maxRestoredCluster leaves room for the Job that CloudNativePG names <cluster>-1-snapshot-recovery.
	maxRestoredCluster = 43
	// These two are Coder's limits.
	maxCoderName      = 32
	maxProvisionerKey = 64
)

var (
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)
	coderName       = regexp.MustCompile(`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`)
)

// Proxy returns the name of a proxy's Deployment.
func Proxy(name string) string { return Object("wsproxy-" + name) }

// Provisioner returns the name of a provisioner's Deployment.
func Provisioner(name string) string { return Object("provisioner-" + name) }

// Cluster returns the name of a control plane's database.
func Cluster(name string) string { return label(name, "-db", maxCluster) }

// RestoredCluster is Cluster for a database that is made from a Backup. It differs only for a long name.
func RestoredCluster(name string) string {
	if usual := Cluster(name); len(usual) <= maxRestoredCluster {
		return usual
	}
	return hashed(name, "-db", maxRestoredCluster)
}

// RevertedCluster returns the name of the Cluster that a control plane gets by going back from a Cluster to a Backup.
func RevertedCluster(name, from, backup string) string {
	// The first Cluster counts the same under both of its names, and under none.
	if !IsRevertedCluster(name, from) {
		from = ""
	}
	return revertedPrefix(name) + Hash(name, from, backup)
}

// IsRevertedCluster reports whether a Cluster has a name that RevertedCluster gives a control plane.
func IsRevertedCluster(name, cluster string) bool {
	hash, found := strings.CutPrefix(cluster, revertedPrefix(name))
	return found && len(hash) == len(Hash()) && !strings.Contains(hash, "-")
}

// IsClusterOf reports whether a Cluster has any of the names that a control plane's database may have.
func IsClusterOf(name, cluster string) bool {
	return cluster == Cluster(name) || cluster == RestoredCluster(name) || IsRevertedCluster(name, cluster)
}

func revertedPrefix(name string) string {
	return label(name, "-db-back", maxRestoredCluster-len("-"+Hash())) + "-"
}

// OperatorSecret returns the name of the Secret with a control plane's operator credentials.
func OperatorSecret(name string) string { return Object(name + "-operator") }

// Object returns s as the name of a Deployment, a Secret, or most other kinds.
func Object(s string) string {
	if len(validation.IsDNS1123Subdomain(s)) == 0 {
		return s
	}
	return hashed(s, "", validation.DNS1123LabelMaxLength)
}

// Service returns s as the name of a Service, a volume or a label's value.
func Service(s string) string { return Bounded(s, validation.DNS1035LabelMaxLength) }

// Bounded returns s as a name of any kind with at most limit characters.
func Bounded(s string, limit int) string { return label(s, "", limit) }

// LabelValue returns s as the value of a label.
func LabelValue(s string) string {
	if len(validation.IsValidLabelValue(s)) == 0 {
		return s
	}
	return hashed(s, "", validation.LabelValueMaxLength)
}

// ValidInCoder reports whether s can name a user, a template or a proxy in Coder.
func ValidInCoder(s string) bool { return len(s) <= maxCoderName && coderName.MatchString(s) }

// InCoder returns s as the name of a proxy in Coder.
func InCoder(s string) string { return inCoder(s, maxCoderName, "primary") }

// ProvisionerKey returns s as the name of a provisioner key in Coder.
func ProvisionerKey(s string) string {
	return inCoder(strings.ToLower(s), maxProvisionerKey, "built-in", "user-auth", "psk")
}

// Hash returns a short digest of some strings, fit for a name.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:5])
}

// inCoder returns s if Coder takes it as a name, and otherwise a hashed form of it.
func inCoder(s string, limit int, reserved ...string) string {
	if len(s) <= limit && coderName.MatchString(s) && !slices.Contains(reserved, s) {
		return s
	}
	return hashed(s, "", limit)
}

// label returns s with a suffix if that is a DNS label within the limit, and otherwise a hashed form of it.
func label(s, suffix string, limit int) string {
	if name := s + suffix; len(name) <= limit && len(validation.IsDNS1035Label(name)) == 0 {
		return name
	}
	return hashed(s, suffix, limit)
}

// hashed returns a DNS-1035 label with no double hyphen, which every kind accepts.
func hashed(s, suffix string, limit int) string {
	stem := strings.Trim(notAlphanumeric.ReplaceAllString(strings.ToLower(s), "-"), "-")
	// A label must start with a letter.
	if stem == "" || stem[0] < 'a' {
		stem = "x" + stem
	}
	tail := "-" + Hash(s) + suffix
	stem = stem[:min(len(stem), limit-len(tail))]
	return strings.TrimRight(stem, "-") + tail
}
