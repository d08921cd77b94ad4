package release

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestWarning(t *testing.T) {
	const outOfSupport = " is out of Coder's support as of 2026-11-03, and gets no security fixes: upgrade to "
	for version, want := range map[string]string{
		"":             "",
		Default:        "",
		"v2.37.10":     "",
		"v2.38.6":      "",
		"v2.39.0-rc.1": "",
		"v2.30.0":      "Coder v2.30.0" + outOfSupport + "v2.34 (extended support) or v2.38 (stable).",
		"v2.35.2":      "Coder v2.35.2" + outOfSupport + "v2.38 (stable).",
		"v2.36.12":     "Coder v2.36.12" + outOfSupport + "v2.38 (stable).",
		"v2.9.0": "Coder v2.9.0 is older than v2.30, the oldest that coderplane supports: " +
			"upgrade to v2.34 (extended support) or v2.38 (stable).",
		"v2.40.0": "Coder v2.40.0 is newer than v2.39, the newest that coderplane supports: try it on a clone first.",
	} {
		if got := Warning(version); got != want {
			t.Errorf("Warning(%q):\nwant %q\n got %q", version, want, got)
		}
	}
}

// A gap in the table would pass a release off as too new, and a date after AsOf would be a guess.
func TestTableIsWhole(t *testing.T) {
	var first int
	if _, err := fmt.Sscanf(Oldest().Version, "v2.%d", &first); err != nil {
		t.Fatal(err)
	}
	for i, r := range All() {
		if want := fmt.Sprintf("v2.%d", first+i); r.Version != want {
			t.Errorf("row %d is %s, and should be %s", i, r.Version, want)
		}
		if r.Date > AsOf {
			t.Errorf("%s came out after %s, the day for which the table holds", r.Version, AsOf)
		}
		if r.Until != "" && r.Until < AsOf {
			t.Errorf("the support of %s ended before %s", r.Version, AsOf)
		}
		if r.Support == Unsupported && upgradesFrom(r.Version) == "" {
			t.Errorf("there is no release to recommend to those who run %s", r.Version)
		}
	}
}

func TestManualHasTheTable(t *testing.T) {
	const path = "../../docs/reference/versions.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("coderplane supports Coder %s to %s, and a new install gets %s.\n\n",
		Oldest().Version, Newest().Version, Default)
	want += fmt.Sprintf("| Release | Came out | Coder's support on %s |\n|---|---|---|\n", AsOf)
	for _, r := range All() {
		want += fmt.Sprintf("| %s | %s | %s |\n", r.Version, r.Date, r.State())
	}
	if !strings.Contains(string(page), want+"\n") {
		t.Errorf("%s should say:\n\n%s", path, want)
	}
}
