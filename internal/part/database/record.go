package database

const (
	noteImage        = "coder.com/last-image"
	noteVersion      = "coder.com/highest-version"
	noteBootstrapped = "coder.com/bootstrapped"
)

// A Record holds what belongs to the data, and so lives as long as it does.
type Record struct {
	// Image is the one that last started on the database.
	Image string
	// Version is the highest that has started on it.
	Version string
	// Bootstrapped is true once all initializers have completed on it.
	Bootstrapped bool
}

func recordOf(annotations map[string]string) Record {
	return Record{Image: annotations[noteImage], Version: annotations[noteVersion], Bootstrapped: annotations[noteBootstrapped] != ""}
}

// Remember stores the Record with the database.
func (d *Database) Remember() {
	d.holder.Note(noteImage, d.Record.Image)
	d.holder.Note(noteVersion, d.Record.Version)
	if d.Record.Bootstrapped {
		d.holder.Note(noteBootstrapped, "true")
	}
}
