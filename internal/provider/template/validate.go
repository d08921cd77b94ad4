package template

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const minInterval = 10 * time.Second

// validate refuses what Coder would refuse only after the import, and trims what Coder would trim.
func validate(p *v1alpha1.TemplateParameters) error {
	if err := codersdk.NameValid(p.Name); err != nil {
		return invalid(msgBadName, err)
	}
	p.DisplayName = strings.TrimSpace(p.DisplayName)
	if err := codersdk.DisplayNameValid(p.DisplayName); err != nil {
		return invalid(msgBadDisplayName, err)
	}

	type bounded struct {
		text  v1alpha1.Duration
		least time.Duration
	}
	times := map[string]bounded{
		"defaultTTL": {text: v1alpha1.Duration(p.DefaultTTL)}, "activityBump": {text: p.ActivityBump},
	}
	for field, text := range map[string]v1alpha1.Duration{
		"failureTTL": p.FailureTTL, "timeTilDormant": p.TimeTilDormant,
		"timeTilDormantAutoDelete": p.TimeTilDormantAutoDelete,
	} {
		if duration(text, -1) != 0 { // Which turns it off.
			times[field] = bounded{text, time.Minute}
		}
	}
	if p.Git != nil {
		times["git.interval"] = bounded{p.Git.Interval, minInterval}
	}
	if p.OCI != nil {
		times["oci.interval"] = bounded{p.OCI.Interval, minInterval}
	}
	if p.Test != nil {
		times["test.timeout"] = bounded{p.Test.Timeout, time.Second}
	}
	for _, field := range slices.Sorted(maps.Keys(times)) {
		switch t := times[field]; {
		case t.text == "":
		case duration(t.text, -1) < 0:
			return invalid(msgBadDuration, field, t.text)
		case duration(t.text, 0) < t.least:
			return invalid(msgTooShort, field, t.text, t.least)
		}
	}
	return nil
}

func duration(text v1alpha1.Duration, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(string(text)); err == nil {
		return d
	}
	return fallback
}

func invalid(format string, args ...any) error {
	return reconciler.Problemf(v1alpha1.ReasonInvalid, format, args...)
}
