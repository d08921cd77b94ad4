package v1alpha1

import (
	"fmt"
	"time"
)

// A DurationFault is a duration of a template that can't be used.
// +kubebuilder:object:generate=false
type DurationFault struct {
	// Field is its path in TemplateParameters.
	Field string
	// Message quotes the value, and names the cure.
	Message string
}

// A boundedDuration is a field with the shortest time that it may hold.
type boundedDuration struct {
	field string
	text  Duration
	least time.Duration
	// zeroIsOff allows 0h in spite of least.
	zeroIsOff bool
}

// CheckDurations returns the first duration that Coder or the provider can't use, or nil. The function and the provider
// both call it. As rules of the schema, these bounds would refuse Templates that are stored already.
func (p *TemplateParameters) CheckDurations() *DurationFault {
	for _, bounded := range p.durations() {
		if bounded.text == "" {
			continue
		}
		// The schema's pattern admits a number that overflows.
		duration, err := time.ParseDuration(string(bounded.text))
		if err != nil || duration < 0 {
			message := fmt.Sprintf("%.32q is not a duration: use one such as 8h", bounded.text)
			return &DurationFault{Field: bounded.field, Message: message}
		}
		off := duration == 0 && bounded.zeroIsOff
		if duration < bounded.least && !off {
			message := fmt.Sprintf("%.32q is too short: use %s or more", bounded.text, bounded.least)
			return &DurationFault{Field: bounded.field, Message: message}
		}
	}
	return nil
}

func (p *TemplateParameters) durations() []boundedDuration {
	// Coder sets the bound of a minute. The others keep the provider from flooding a source, and give a test some time.
	const leastInterval = 10 * time.Second
	all := []boundedDuration{
		{field: "activityBump", text: p.ActivityBump},
		{field: "defaultTTL", text: Duration(p.DefaultTTL)},
		{field: "failureTTL", text: p.FailureTTL, least: time.Minute, zeroIsOff: true},
		{field: "timeTilDormant", text: p.TimeTilDormant, least: time.Minute, zeroIsOff: true},
		{field: "timeTilDormantAutoDelete", text: p.TimeTilDormantAutoDelete, least: time.Minute, zeroIsOff: true},
	}
	if p.Git != nil {
		all = append(all, boundedDuration{field: "git.interval", text: p.Git.Interval, least: leastInterval})
	}
	if p.OCI != nil {
		all = append(all, boundedDuration{field: "oci.interval", text: p.OCI.Interval, least: leastInterval})
	}
	if p.Test != nil {
		all = append(all, boundedDuration{field: "test.timeout", text: p.Test.Timeout, least: time.Second})
	}
	return all
}
