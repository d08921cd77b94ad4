package annotation

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// These are on a Cluster, or on the ConfigMap that stands for an external database.
const (
	// ImageChanges counts how often another image has started on the database.
	ImageChanges Count = "coder.com/image-changes"
	// HighestVersion is the highest version of Coder that has started on it.
	HighestVersion Text[string] = "coder.com/highest-version"
	// SpentDowngrade is the version that the user's annotation allow-downgrade names, once it has started. That
	// permission is then used up. It becomes "none" when the user changes their annotation.
	SpentDowngrade Text[string] = "coder.com/spent-downgrade"
	// Bootstrapped says that all initializers have completed on it.
	Bootstrapped Flag = "coder.com/bootstrapped"
	// Origin says how a Cluster got its data.
	Origin Text[DataOrigin] = "coder.com/origin"
	// DatabaseAlias keeps the ID of an external database stable. The ID is a hash of parts of the URL, and an earlier
	// release hashed other parts. A new ID would look like a move, so this stores both as "earlier=new".
	DatabaseAlias Text[string] = "coder.com/database-alias"
	// ServerName is the folder that a Cluster archives to.
	ServerName Text[string] = "coder.com/server-name"
	// StoreEdits counts the edits of a Cluster's ObjectStores. CloudNativePG doesn't watch those, so it takes a change
	// of the Cluster to have it restart the instances with what their sidecar now needs.
	StoreEdits Count = "coder.com/store-edits"
	// RestoredFrom names the Backup in an object store that a Cluster was made from.
	RestoredFrom Text[string] = "coder.com/restored-from"
)

// These are on a Cluster that has taken, or is to take, the place of another.
const (
	// Reverted says which backup it was made from, by going back.
	Reverted JSON[Revert] = "coder.com/reverted"
	// Succession numbers a control plane's Clusters in the order in which Coder was switched to them. The highest is the
	// one in use. The first Cluster has no number, and nor has one that Coder was never switched to.
	Succession Count = "coder.com/succession"
)

// HasOwner is on a Backup that was taken when Coder had an owner. A Backup that we take also has the LastImage.
const HasOwner Flag = "coder.com/has-owner"

// A Revert is one occasion of going back.
type Revert struct {
	// Backup names the one that is gone back to, and Time is when that ended, in RFC 3339.
	Backup string `json:"backup"`
	Time   string `json:"time,omitempty"`
	// HasOwner is true if Coder is known to have had an owner by then.
	HasOwner bool `json:"hasOwner,omitempty"`
	// From names the Cluster that is left, and FromID is the ID that Coder knew it by.
	From   string     `json:"from"`
	FromID DatabaseID `json:"fromID,omitempty"`
}

// Verified is on a ScheduledBackup, and so starts over with each archive.
const Verified JSON[Verification] = "coder.com/verified"

// A Verification is what became of the last Backup that was restored to try it.
type Verification struct {
	// Tried is its UID, and Failure says what was wrong with it.
	Tried   types.UID `json:"tried"`
	Failure string    `json:"failure,omitempty"`
	// Good names the last one that passed, and GoodTime is when that ended.
	Good     string `json:"good,omitempty"`
	GoodTime string `json:"goodTime,omitempty"`
}

// A DataOrigin says how a Cluster got its data.
type DataOrigin string

// The origins.
const (
	OriginNew      DataOrigin = "new"
	OriginCopy     DataOrigin = "copy"
	OriginPromoted DataOrigin = "promoted"
	OriginAdopted  DataOrigin = "adopted"
)

// A DatabaseID tells one database from another, and holds no secret. It is empty while that is unknown.
type DatabaseID string

// NewCluster is the ID of a Cluster that doesn't exist yet, and starts that of one that does.
const NewCluster DatabaseID = "cluster"

// Composed reports whether the database is a Cluster of ours.
func (id DatabaseID) Composed() bool { return strings.HasPrefix(string(id), string(NewCluster)) }

// Is reports whether pods that were made for the database id run on the database other. Those that were made for a
// NewCluster run on whichever Cluster has been created since.
func (id DatabaseID) Is(other DatabaseID) bool {
	if id == NewCluster {
		return other.Composed() && other != NewCluster
	}
	return id == other && id != ""
}
