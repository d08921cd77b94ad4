package template

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A setting is a field of the spec, and of a template in Coder.
type setting struct {
	field   string
	feature codersdk.FeatureName // Without it Coder accepts the setting, and ignores it.
	differs bool
	apply   func()
}

func set[T any](field string, feature codersdk.FeatureName, have *T, want T) setting {
	return setting{field, feature, !reflect.DeepEqual(*have, want), func() { *have = want }}
}

// settings holds the spec against t. Applying one changes t.
func settings(p *v1alpha1.TemplateParameters, t *codersdk.Template) []setting {
	const (
		free       codersdk.FeatureName = ""
		scheduling                      = codersdk.FeatureAdvancedTemplateScheduling
		access                          = codersdk.FeatureAccessControl
	)
	text := func(field string, have *string, want string) setting {
		return set(field, free, have, cmp.Or(want, *have))
	}
	flag := func(field string, feature codersdk.FeatureName, have, want *bool) setting {
		return set(field, feature, have, ptr.Deref(want, *have))
	}
	millis := func(field string, feature codersdk.FeatureName, have *int64, want v1alpha1.Duration) setting {
		return set(field, feature, have, duration(want, time.Duration(*have)*time.Millisecond).Milliseconds())
	}
	deprecation, deprecating := ptr.Deref(p.DeprecationMessage, t.DeprecationMessage), access
	if deprecation == "" {
		deprecating = free
	}
	start, stop := t.AutostartRequirement, t.AutostopRequirement
	if r := p.AutostartRequirement; r != nil {
		start.DaysOfWeek = days(start.DaysOfWeek, r.DaysOfWeek)
	}
	if r := p.AutostopRequirement; r != nil {
		stop.DaysOfWeek, stop.Weeks = days(stop.DaysOfWeek, r.DaysOfWeek), int64(ptr.Deref(r.Weeks, 1))
	}
	return []setting{
		text("name", &t.Name, p.Name),
		text("displayName", &t.DisplayName, p.DisplayName),
		text("description", &t.Description, p.Description),
		text("icon", &t.Icon, p.Icon),
		text("corsBehavior", (*string)(&t.CORSBehavior), p.CORSBehavior),
		millis("defaultTTL", free, &t.DefaultTTLMillis, v1alpha1.Duration(p.DefaultTTL)),
		millis("activityBump", free, &t.ActivityBumpMillis, p.ActivityBump),
		flag("allowUserCancelWorkspaceJobs", free, &t.AllowUserCancelWorkspaceJobs, p.AllowUserCancelWorkspaceJobs),
		flag("useClassicParameterFlow", free, &t.UseClassicParameterFlow, p.UseClassicParameterFlow),
		flag("allowUserAutostart", scheduling, &t.AllowUserAutostart, p.AllowUserAutostart),
		flag("allowUserAutostop", scheduling, &t.AllowUserAutostop, p.AllowUserAutostop),
		set("autostartRequirement", scheduling, &t.AutostartRequirement, start),
		set("autostopRequirement", scheduling, &t.AutostopRequirement, stop),
		millis("failureTTL", scheduling, &t.FailureTTLMillis, p.FailureTTL),
		millis("timeTilDormant", scheduling, &t.TimeTilDormantMillis, p.TimeTilDormant),
		millis("timeTilDormantAutoDelete", scheduling, &t.TimeTilDormantAutoDeleteMillis, p.TimeTilDormantAutoDelete),
		flag("requireActiveVersion", access, &t.RequireActiveVersion, p.RequireActiveVersion),
		set("deprecationMessage", deprecating, &t.DeprecationMessage, deprecation),
		set("maxPortShareLevel", codersdk.FeatureControlSharedPorts, (*string)(&t.MaxPortShareLevel),
			cmp.Or(p.MaxPortShareLevel, string(t.MaxPortShareLevel))),
	}
}

// days returns have if it differs from want only in its order.
func days(have []string, want []v1alpha1.Weekday) []string {
	names := []string{}
	for _, day := range slices.Compact(slices.Sorted(slices.Values(want))) {
		names = append(names, string(day))
	}
	if slices.Equal(names, slices.Sorted(slices.Values(have))) {
		return have
	}
	return names
}

func differingSettings(spec *v1alpha1.TemplateParameters, t *codersdk.Template) []setting {
	return slices.DeleteFunc(settings(spec, t), func(s setting) bool { return !s.differs })
}

// observeFeatures returns the features of Coder's licence, if a setting that differs needs one.
func observeFeatures(ctx context.Context, s *reconciler.Scope, f facts) ([]string, error) {
	needsLicence := func(differing setting) bool { return differing.feature != "" }
	if !slices.ContainsFunc(differingSettings(&f.spec, f.template), needsLicence) {
		return nil, nil
	}
	features, _, err := s.Coder.Features(ctx)
	return features, err
}

// decideSettings returns the step that writes those that differ, if any. It leaves out those that Coder would ignore,
// and names them in a problem.
func decideSettings(f facts, features []string) (write step, ignored *reconciler.Problem) {
	want := *f.template
	var written, unlicensed []string
	for _, s := range differingSettings(&f.spec, &want) {
		if s.feature != "" && !slices.Contains(features, string(s.feature)) {
			unlicensed = append(unlicensed, s.field)
			continue
		}
		s.apply()
		written = append(written, s.field)
	}
	if len(written) > 0 {
		write = writeSettings{want: want, fields: written}
	}
	if len(unlicensed) > 0 {
		ignored = reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, strings.Join(unlicensed, ", "))
	}
	return write, ignored
}

// writeSettings changes some settings. It repeats all others, which Coder 2.30 would otherwise reset.
type writeSettings struct {
	want   codersdk.Template
	fields []string // Those that change.
}

func (w writeSettings) take(ctx context.Context, p performer) error {
	t := w.want
	got, err := p.Coder.UpdateTemplateMeta(ctx, t.ID, codersdk.UpdateTemplateMeta{
		Name:                           &t.Name,
		DisplayName:                    &t.DisplayName,
		Description:                    &t.Description,
		Icon:                           &t.Icon,
		CORSBehavior:                   &t.CORSBehavior,
		DefaultTTLMillis:               &t.DefaultTTLMillis,
		ActivityBumpMillis:             &t.ActivityBumpMillis,
		AllowUserCancelWorkspaceJobs:   &t.AllowUserCancelWorkspaceJobs,
		UseClassicParameterFlow:        &t.UseClassicParameterFlow,
		AllowUserAutostart:             &t.AllowUserAutostart,
		AllowUserAutostop:              &t.AllowUserAutostop,
		AutostartRequirement:           &t.AutostartRequirement,
		AutostopRequirement:            &t.AutostopRequirement,
		FailureTTLMillis:               &t.FailureTTLMillis,
		TimeTilDormantMillis:           &t.TimeTilDormantMillis,
		TimeTilDormantAutoDeleteMillis: &t.TimeTilDormantAutoDeleteMillis,
		RequireActiveVersion:           &t.RequireActiveVersion,
		DeprecationMessage:             &t.DeprecationMessage,
		MaxPortShareLevel:              &t.MaxPortShareLevel,
	})
	if err != nil {
		return reconciler.Wrap(err, "update the template")
	}
	for _, s := range differingSettings(&p.facts.spec, &got) {
		if slices.Contains(w.fields, s.field) {
			return reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, s.field)
		}
	}
	return nil
}
