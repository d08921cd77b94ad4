package database

import "strconv"

const (
	noteImage        = "coder.com/last-image"
	noteChanges      = "coder.com/image-changes"
	noteVersion      = "coder.com/highest-version"
	noteBootstrapped = "coder.com/bootstrapped"
)

// A Record holds what belongs to the data, and so lives as long as it does.
type Record struct {
	// Image is the one that last started on the database.
	Image string
	// Changes counts how often another image has started.
	Changes int
	// Version is the highest that has started on it.
	Version string
	// Bootstrapped is true once all initializers have completed on it.
	Bootstrapped bool
}

func recordOf(annotations map[string]string) Record {
	changes, _ := strconv.Atoi(annotations[noteChanges]) // None is 0.
	return Record{Changes: changes, Image: annotations[noteImage], Version: annotations[noteVersion], Bootstrapped: annotations[noteBootstrapped] != ""}
}

// Remember stores the Record with the database.
func (d *Database) Remember() {
	d.holder.Note(noteImage, d.Record.Image)
	d.holder.Note(noteVersion, d.Record.Version)
	if d.Record.Changes > 0 {
		d.holder.Note(noteChanges, strconv.Itoa(d.Record.Changes))
	}
	if d.Record.Bootstrapped {
		d.holder.Note(noteBootstrapped, "true")
	}
}
