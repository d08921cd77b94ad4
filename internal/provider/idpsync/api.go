package idpsync

import (
	"context"
	"regexp"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// An api is what differs between the three kinds.
type api struct {
	kind    string
	noun    string               // What messages call the things that a mapping leads to.
	feature codersdk.FeatureName // Without it Coder stores the settings, and ignores them.
	off     settings             // Those of a new Coder.

	// get and put read and write an organization's settings.
	get func(context.Context, *coder.Client, uuid.UUID) (settings, error)
	put func(context.Context, *coder.Client, uuid.UUID, settings) error
	// targets returns the name for each ID that a mapping may lead to. Coder itself checks none.
	targets func(context.Context, *coder.Client, uuid.UUID) (map[string]string, error)
}

var groups = api{
	kind:    v1alpha1.KindGroupSync,
	noun:    "groups",
	feature: codersdk.FeatureTemplateRBAC,
	get: func(ctx context.Context, c *coder.Client, org uuid.UUID) (settings, error) {
		got, err := c.GroupIDPSyncSettings(ctx, org.String())
		s := settings{
			field:         got.Field,
			mapping:       convert(got.Mapping, uuid.UUID.String),
			autoCreate:    got.AutoCreateMissing,
			legacyMapping: len(got.LegacyNameMapping) > 0,
		}
		if got.RegexFilter != nil {
			s.regexFilter = got.RegexFilter.String()
		}
		return s, err
	},
	put: func(ctx context.Context, c *coder.Client, org uuid.UUID, s settings) error {
		req := codersdk.GroupSyncSettings{
			Field: s.field, Mapping: convert(s.mapping, uuid.MustParse), AutoCreateMissing: s.autoCreate,
		}
		if s.regexFilter != "" {
			req.RegexFilter = regexp.MustCompile(s.regexFilter) // Observe has checked it.
		}
		_, err := c.PatchGroupIDPSyncSettings(ctx, org.String(), req)
		return err
	},
	targets: func(ctx context.Context, c *coder.Client, org uuid.UUID) (map[string]string, error) {
		all, err := c.GroupsByOrganization(ctx, org)
		return index(all, func(g codersdk.Group) (string, string) { return g.ID.String(), g.Name }), err
	},
}

var roles = api{
	kind:    v1alpha1.KindRoleSync,
	noun:    "roles",
	feature: codersdk.FeatureUserRoleManagement,
	get: func(ctx context.Context, c *coder.Client, org uuid.UUID) (settings, error) {
		got, err := c.RoleIDPSyncSettings(ctx, org.String())
		return settings{field: got.Field, mapping: got.Mapping}, err
	},
	put: func(ctx context.Context, c *coder.Client, org uuid.UUID, s settings) error {
		_, err := c.PatchRoleIDPSyncSettings(ctx, org.String(), codersdk.RoleSyncSettings{Field: s.field, Mapping: s.mapping})
		return err
	},
	targets: func(ctx context.Context, c *coder.Client, org uuid.UUID) (map[string]string, error) {
		all, err := c.ListOrganizationRoles(ctx, org)
		return index(all, func(r codersdk.AssignableRoles) (string, string) { return r.Name, r.Name }), err
	},
}

var organizations = api{
	kind:    v1alpha1.KindOrganizationSync,
	noun:    "organizations",
	feature: codersdk.FeatureMultipleOrganizations,
	off:     settings{assignDefault: true},
	get: func(ctx context.Context, c *coder.Client, _ uuid.UUID) (settings, error) {
		got, err := c.OrganizationIDPSyncSettings(ctx)
		mapping := convert(got.Mapping, uuid.UUID.String)
		return settings{field: got.Field, mapping: mapping, assignDefault: got.AssignDefault}, err
	},
	put: func(ctx context.Context, c *coder.Client, _ uuid.UUID, s settings) error {
		_, err := c.PatchOrganizationIDPSyncSettings(ctx, codersdk.OrganizationSyncSettings{
			Field: s.field, Mapping: convert(s.mapping, uuid.MustParse), AssignDefault: s.assignDefault,
		})
		return err
	},
	targets: func(ctx context.Context, c *coder.Client, _ uuid.UUID) (map[string]string, error) {
		all, err := c.Organizations(ctx)
		return index(all, func(o codersdk.Organization) (string, string) { return o.ID.String(), o.Name }), err
	},
}

// convert changes the type of a mapping's targets.
func convert[A, B any](mapping map[string][]A, f func(A) B) map[string][]B {
	out := map[string][]B{}
	for value, targets := range mapping {
		out[value] = []B{}
		for _, target := range targets {
			out[value] = append(out[value], f(target))
		}
	}
	return out
}

// index returns the name of each item by its ID.
func index[T any](all []T, identify func(T) (id, name string)) map[string]string {
	names := map[string]string{}
	for _, item := range all {
		id, name := identify(item)
		names[id] = name
	}
	return names
}
