package edit

import (
	"fmt"
	"slices"
)

// A Type lets a script tell consequences apart.
type Type string

// The types.
const (
	Refused           Type = "Refused"
	Unknown           Type = "Unknown"
	NeedsConfirmation Type = "NeedsConfirmation"
	NotReady          Type = "NotReady"
	Upgrades          Type = "Upgrades"
	Downgrades        Type = "Downgrades"
	Reverts           Type = "Reverts"
	Restarts          Type = "Restarts"
	Stops             Type = "Stops"
	Starts            Type = "Starts"
	Publishes         Type = "Publishes"
	Moves             Type = "Moves"
	Grants            Type = "Grants"
	Revokes           Type = "Revokes"
	Deletes           Type = "Deletes"
	Keeps             Type = "Keeps"
	Adopts            Type = "Adopts"
	Creates           Type = "Creates"
	Warns             Type = "Warns"
)

// A Consequence is one thing that an edit does.
type Consequence struct {
	Type    Type   `json:"type"`
	Message string `json:"message"`
}

// Saying returns a consequence of this type, with a formatted message.
func (t Type) Saying(format string, a ...any) Consequence {
	return Consequence{Type: t, Message: fmt.Sprintf(format, a...)}
}

// Consequences are all that an edit does, by what it does it to.
type Consequences struct {
	// Removal says what goes with a composite that is deleted, and what stays.
	Removal []Consequence
	// Revert says which backup the edit goes back to, and what is lost.
	Revert []Consequence
	// Readiness says why the edit leaves the composite not Ready.
	Readiness []Consequence
	// Pods are those of Coder, of a proxy or of a provisioner.
	Pods      []Consequence
	Database  []Consequence
	Templates []Consequence
	// Access says who can get into Coder, and what Coder may do in the cluster.
	Access []Consequence
	// Objects says which are deleted, created and taken over.
	Objects []Consequence
	Advice  []Consequence
}

// All lists the consequences, the gravest first.
func (c Consequences) All() []Consequence {
	return slices.Concat(
		c.Removal, c.Revert, c.Readiness, c.Pods, c.Database, c.Templates, c.Access, c.Objects, c.Advice,
	)
}
