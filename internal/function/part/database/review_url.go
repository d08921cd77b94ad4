package database

import (
	"errors"
	"net/url"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// The URL of the user's own database holds a password, so nothing here quotes it. It mostly comes from a Secret, which
// can change at any time, and whose content is no part of the spec. So one that Coder can't use is not refused, but
// holds the pods as a missing Secret does.

// waitForUsableURL leaves a Coder that has started as it is. It comes before guardData, which would take the URL for
// that of another database, and ask to have the move confirmed.
func waitForUsableURL(spec Spec, facts *Facts) []rollout.Constraint {
	return workload.FreezeOnceStarted(facts.Workload, unusableURL(spec, facts))
}

// unusableURL returns why Coder would exit on the URL of the user's own database, or nil.
func unusableURL(spec Spec, facts *Facts) *plan.Cause {
	if !facts.External || facts.Missing != "" {
		return nil
	}
	// Pods that don't follow their Secrets run on with the URL that they started with, and so get only a warning.
	if facts.InUse() && !ptr.Deref(spec.Workload.RestartOnSecretChange, true) {
		return nil
	}
	address, _ := connectionURL(spec, facts.Workload)
	fault := faultOfURL(address.Text)
	if fault == "" {
		return nil
	}
	const message = "Coder can't use the database's URL in %s, since %s."
	cause := plan.Because(v1alpha1.ReasonDatabaseUnavailable, message, sourceOfURL(spec, facts), fault)
	cause.Stuck = true
	return cause
}

func sourceOfURL(spec Spec, facts *Facts) string {
	if facts.URLField != "" {
		return facts.URLField + ": " + env.DatabaseURL
	}
	return spec.Secret().String()
}

// faultOfURL says what is wrong with a URL and what to do, or returns "". A list of keywords passes, as it does in
// Coder.
func faultOfURL(text string) string {
	if (env.Value{Text: text}).Unknown() {
		return ""
	}
	scheme, _, hasScheme := strings.Cut(text, "://")
	isURL := hasScheme && !strings.Contains(scheme, "=")
	if !isURL {
		return ""
	}

	_, err := url.Parse(text)
	_, hasBadEscape := errors.AsType[url.EscapeError](err)
	_, errAfterEscaping := parseAsCoder(text)
	switch {
	case strings.HasPrefix(text, " ") || strings.ContainsAny(text, "\r\n"):
		return "it has a line break or a leading space: store it without, as echo -n does"
	case scheme != "postgres" && scheme != "postgresql":
		return "it doesn't start with postgres:// or postgresql://: remove what is in front, such as jdbc: or a quote"
	case hasBadEscape:
		// Coder escapes other characters of a password itself, but gives up on this one.
		return "it has a % that starts no escape: percent-encode the password, in which % becomes %25"
	case errAfterEscaping != nil:
		return "it doesn't parse: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode the password"
	}
	return ""
}

// reviewURL names the likely mistakes in a URL that doesn't hold the pods.
func reviewURL(review *check.Review, spec Spec, facts *Facts) {
	value, _ := connectionURL(spec, facts.Workload)
	field := sourceOfURL(spec, facts)
	if fault := faultOfURL(value.Text); fault != "" && unusableURL(spec, facts) == nil {
		review.Doubt(field, "the next pod can't use the database's URL, since %s", fault)
	}
	address, err := parseAsCoder(value.Text)
	if err != nil {
		return
	}
	if check.IsLoopback(address.Hostname()) && !spec.Workload.HasSidecar() {
		review.Doubt(field, "the database's URL leads to Coder's own pod: name the database's host")
	}
	switch address.Query().Get("sslmode") {
	case "", "disable", "require", "verify-ca", "verify-full":
	default:
		review.Doubt(field, "Coder's driver may not know the sslmode of the database's URL: "+
			"use require, verify-ca, verify-full or disable")
	}
}
