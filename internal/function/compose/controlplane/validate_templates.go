package controlplane

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// These refuse only what can never work. The provider, which has the libraries, judges the rest.
var (
	scpURL         = regexp.MustCompile(`^[^@:/\s]+@[^@/\s]+:\S+$`)
	imageReference = regexp.MustCompile(
		`^(oci://)?(([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/)?[a-z\d][a-z\d._/-]*(:\w[\w.-]{0,127})?(@sha\d+:[\da-f]{64,})?$`)
)

func validateTemplates(c *check.Checker, s *v1alpha1.CoderControlPlaneSpec) {
	c.That(len(s.Templates) == 0 || s.Bootstrap.On(), "spec.templates",
		"templates are imported by bootstrap, which is off: set spec.bootstrap.enabled to true, or this to []")
	ids := unique{}
	for i, t := range s.Templates {
		field := check.Item("spec.templates", i)
		c.CoderName(field+".name", t.Name)
		c.That(ids.add(templateID(t)), field+".name", "%q appears twice: give each template its own", t.Name)
		validateOrganization(c, field, t)
		validateSource(c, field, t)
		validateRelease(c, field, t)
		validateSettings(c, field, t.TemplateSettings)
	}
}

func validateOrganization(c *check.Checker, field string, t provider.TemplateParameters) {
	c.That(check.Count(t.Organization != "", t.OrganizationRef != nil, t.OrganizationSelector != nil) <= 1, field,
		"set only one of organization, organizationRef and organizationSelector")
	if ref := t.OrganizationRef; ref != nil {
		c.Name(field+".organizationRef.name", v1alpha1.ObjectName(ref.Name))
	}
	if s := t.OrganizationSelector; s != nil {
		c.Labels(field+".organizationSelector.matchLabels", s.MatchLabels)
		c.That(s.MatchControllerRef == nil || !*s.MatchControllerRef, field+".organizationSelector.matchControllerRef",
			"can match nothing, since a control plane makes no Organization: use matchLabels alone")
	}
}

func validateSource(c *check.Checker, field string, t provider.TemplateParameters) {
	c.That(check.Count(len(t.Files) > 0, t.ConfigMapRef != nil, t.Git != nil, t.OCI != nil) == 1, field,
		"set exactly one of files, configMapRef, git and oci")
	if g := t.Git; g != nil {
		validateGitURL(c, field+".git.url", g.URL)
		validateFolder(c, field+".git", g.Path, g.Interval)
	}
	if o := t.OCI; o != nil {
		c.That(imageReference.MatchString(o.Image), field+".oci.image",
			"is not an image: use REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST, with the repository in lower case")
		validateFolder(c, field+".oci", o.Path, o.Interval)
	}
}

// validateGitURL doesn't quote the URL, since it may hold a password.
func validateGitURL(c *check.Checker, field, text string) {
	if scpURL.MatchString(text) {
		return
	}
	u, err := url.Parse(text)
	c.That(err == nil && (u.Scheme == "https" || u.Scheme == "ssh") && u.Hostname() != "", field,
		"must be reached by HTTPS or SSH: use https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")
	if err == nil {
		_, hasPassword := u.User.Password()
		c.That(!hasPassword, field, "holds a password: move it to a Secret, and name that in credentialsSecretRef")
	}
}

func validateFolder(c *check.Checker, field, path string, interval provider.Duration) {
	c.That(!slices.Contains(strings.Split(path, "/"), ".."), field+".path",
		"%.64q has .. in it: name the folder from the top of the source, such as templates/pod", path)
	c.That(atLeast(interval, 10*time.Second), field+".interval", "is %.32q: use 10s or more, such as 1m", interval)
}

// validateRelease checks how a version reaches people.
func validateRelease(c *check.Checker, field string, t provider.TemplateParameters) {
	if t.Test != nil {
		c.That(atLeast(t.Test.Timeout, 1), field+".test.timeout",
			"is %.32q: use a time above zero, such as 10m", t.Test.Timeout)
	}
	check.OneOf(c, field+".promotion", t.Promotion, provider.PromotionAutomatic, provider.PromotionManual)
	check.Range(c, field+".keepVersions", t.KeepVersions, 0, 1000)
	if r := t.Rollout; r != nil {
		check.OneOf(c, field+".rollout.strategy", r.Strategy, provider.RolloutNone, provider.RolloutStopped)
		check.Range(c, field+".rollout.maxParallel", r.MaxParallel, 1, 50)
	}
	c.That(!t.MovesWorkspaces() || t.Test != nil, field, "rollout needs test, which rehearses each update: add test: {}")
	c.That(!t.SkipRehearsal || t.Test == nil, field,
		"test rehearses each update, and skipRehearsal forbids that: remove one of them")
}

func validateSettings(c *check.Checker, field string, s provider.TemplateSettings) {
	duration := func(name string, d provider.Duration) {
		c.That(atLeast(d, 0), field+name, "is %.32q: use a time such as 8h or 1h30m", d)
	}
	days := func(name string, all []provider.Weekday) {
		for i, day := range all {
			check.OneOf(c, check.Item(field+name+".daysOfWeek", i), day,
				"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
		}
	}
	duration(".activityBump", s.ActivityBump)
	duration(".failureTTL", s.FailureTTL)
	duration(".timeTilDormant", s.TimeTilDormant)
	duration(".timeTilDormantAutoDelete", s.TimeTilDormantAutoDelete)
	check.OneOf(c, field+".corsBehavior", s.CORSBehavior, "simple", "passthru")
	check.OneOf(c, field+".maxPortShareLevel", s.MaxPortShareLevel, "owner", "authenticated", "organization", "public")
	if r := s.AutostartRequirement; r != nil {
		days(".autostartRequirement", r.DaysOfWeek)
	}
	if r := s.AutostopRequirement; r != nil {
		days(".autostopRequirement", r.DaysOfWeek)
		check.Range(c, field+".autostopRequirement.weeks", r.Weeks, 1, 16)
	}
}

// atLeast is true of a time that isn't set.
func atLeast(text provider.Duration, least time.Duration) bool {
	d, err := time.ParseDuration(string(text))
	return text == "" || err == nil && d >= least
}
