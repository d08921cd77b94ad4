// Package release is the one table of the releases of Coder that coderplane works with, and of their support by Coder.
//
// The function has no clock, so the table holds for one stated day. To bring it up to date, copy the facts from the
// calendar at https://coder.com/docs/install/releases, move AsOf, and run this package's test, which prints the table
// that docs/reference/versions.md must then have.
package release

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// AsOf is the day for which the table holds. It is the day on which the newest release came out.
const AsOf = "2026-11-03"

// Default is the version that a new install runs if its spec names no image.
const Default = "v2.34.18"

// Support says which fixes a release still gets from Coder.
type Support string

// The states of support, by the names of Coder's release channels.
const (
	Mainline    Support = "mainline"
	Stable      Support = "stable"
	Security    Support = "security support"
	Extended    Support = "extended support"
	Unsupported Support = "unsupported"
)

// A Release is one minor version of Coder, with all its patches.
type Release struct {
	// Version has no patch number, as in v2.34.
	Version string `json:"version"`
	// Date is the day on which it came out.
	Date    string  `json:"date"`
	Support Support `json:"support"`
	// Until is the day on which its support ends. Coder promises one only for extended support.
	Until string `json:"until,omitempty"`
}

var table = []Release{
	{Version: "v2.30", Date: "2026-02-03", Support: Unsupported},
	{Version: "v2.31", Date: "2026-02-23", Support: Unsupported},
	{Version: "v2.32", Date: "2026-04-14", Support: Unsupported},
	{Version: "v2.33", Date: "2026-05-05", Support: Unsupported},
	{Version: "v2.34", Date: "2026-06-02", Support: Extended, Until: "2027-06-02"},
	{Version: "v2.35", Date: "2026-07-07", Support: Unsupported},
	{Version: "v2.36", Date: "2026-08-04", Support: Unsupported},
	{Version: "v2.37", Date: "2026-09-01", Support: Security},
	{Version: "v2.38", Date: "2026-10-06", Support: Stable},
	{Version: "v2.39", Date: "2026-11-03", Support: Mainline},
}

// All returns the releases, oldest first.
func All() []Release { return slices.Clone(table) }

// Oldest returns the first release that coderplane works with.
func Oldest() Release { return table[0] }

// Newest returns the last release that coderplane knows.
func Newest() Release { return table[len(table)-1] }

// Of returns the release that a version such as v2.34.18 belongs to, if the table has it.
func Of(version string) (Release, bool) {
	for _, r := range table {
		if r.Version == semver.MajorMinor(version) {
			return r, true
		}
	}
	return Release{}, false
}

// State describes the release's support in a few words.
func (r Release) State() string {
	if r.Until == "" {
		return string(r.Support)
	}
	return fmt.Sprintf("%s until %s", r.Support, r.Until)
}

const (
	msgTooOld      = "Coder %s is older than %s, the oldest that coderplane supports: upgrade to %s."
	msgTooNew      = "Coder %s is newer than %s, the newest that coderplane supports: try it on a clone first."
	msgUnsupported = "Coder %s is out of Coder's support as of %s, and gets no security fixes: upgrade to %s."
)

// Warning returns what is wrong with running a version. It is empty if nothing is, or if that is no version.
func Warning(version string) string {
	r, known := Of(version)
	switch {
	case !semver.IsValid(version):
		return ""
	case known && r.Support != Unsupported:
		return ""
	case known:
		return fmt.Sprintf(msgUnsupported, version, AsOf, upgradesFrom(version))
	case semver.Compare(version, Oldest().Version) < 0:
		return fmt.Sprintf(msgTooOld, version, Oldest().Version, upgradesFrom(version))
	default:
		return fmt.Sprintf(msgTooNew, version, Newest().Version)
	}
}

// upgradesFrom names the releases that Coder recommends for production. It leaves out those below the version,
// because a database can't go back to them.
func upgradesFrom(version string) string {
	var choices []string
	for _, r := range table {
		recommended := r.Support == Extended || r.Support == Stable
		if recommended && semver.Compare(r.Version, version) > 0 {
			choices = append(choices, fmt.Sprintf("%s (%s)", r.Version, r.Support))
		}
	}
	return strings.Join(choices, " or ")
}
