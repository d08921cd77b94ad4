package template

import (
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// validate refuses what Coder would refuse only after the import, and trims what Coder would trim.
func validate(p *v1alpha1.TemplateParameters) error {
	if err := codersdk.NameValid(p.Name); err != nil {
		return invalid(msgBadName, err)
	}
	p.DisplayName = strings.TrimSpace(p.DisplayName)
	if err := codersdk.DisplayNameValid(p.DisplayName); err != nil {
		return invalid(msgBadDisplayName, err)
	}

	if fault := p.CheckDurations(); fault != nil {
		return invalid("%s %s", fault.Field, fault.Message)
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
