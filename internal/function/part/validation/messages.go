package validation

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// cure says what is wrong with a field and what to do. It quotes no value, since a URL may hold a password.
func cure(fault *field.Error) string {
	// The API server starts some messages with the field, which the refusal names already.
	detail := strings.TrimPrefix(fault.Detail, fault.Field+" in body ")

	switch fault.Type {
	case field.ErrorTypeRequired:
		return "is missing: give it a value"
	case field.ErrorTypeDuplicate:
		return "repeats an earlier entry: remove one of the two"
	case field.ErrorTypeNotSupported:
		return "use one of " + strings.TrimPrefix(detail, "supported values: ")
	case field.ErrorTypeTooMany:
		var limit int
		if _, err := fmt.Sscanf(detail, "must have at most %d", &limit); err == nil {
			return fmt.Sprintf("has %v entries: keep it to %d", fault.BadValue, limit)
		}
	}

	if strings.HasPrefix(detail, "must be of type date-time") {
		return "is not a time such as 2026-01-31T08:00:00Z"
	}
	pattern := strings.TrimSuffix(strings.TrimPrefix(detail, "should match '"), "'")
	if message, known := patternCures[pattern]; known {
		return message
	}
	// A CEL rule has a message of its own, and the API server's for a bound is plain enough.
	return detail
}

const (
	dnsLabel = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	dnsName  = dnsLabel + `(\.` + dnsLabel + `)*`
)

// patternCures explain the patterns of the XRDs, since a schema has no place for that. A test fails if one is missing.
var patternCures = map[string]string{
	`^` + dnsName + `$`:        "is not a name: use lower-case letters, digits, hyphens and dots",
	`^` + dnsLabel + `$`:       "is not a namespace: use lower-case letters, digits and hyphens",
	`^(\*\.)?` + dnsName + `$`: "is not a host: use a lower-case name such as coder.example.com or *.example.com",

	`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`: "is not a name in Coder: use letters and digits, with single hyphens between them",
	`^[-._a-zA-Z0-9]+$`:              "is not a key of a Secret: use letters, digits, -, _ and dots",
	`^[^@\s]+@[^@\s]+$`:              "is not an address such as admin@example.com",
	`^\S+$`:                          "has white space in it: remove that",
	`^https?://\S+$`:                 "is not a URL that starts with http:// or https://",
	`^(s3|gs|https)://\S+$`:          "is not a folder such as s3://bucket/path, gs://bucket/path or Azure's https:// URL",
	`^[0-9]+(ms|s|m|h)$`:             "is not an interval such as 30s",
	`^([0-9]+(\.[0-9]+)?(h|m|s))+$`:  "is not a time such as 8h or 1h30m",

	`^[1-9][0-9]*(\.[0-9]+)?(Mi|Gi|Ti|M|G|T)$`: "is not a size with a unit, such as 20Gi",
	`^[1-9][0-9]{0,5}(Mi|Gi|Ti|M|G|T)$`:        "is not a whole size with a unit, such as 20Gi",
	`^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$`: "is not a region such as eu-west-1",
}
