package idpsync

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A spec has the fields of all three kinds.
type spec struct {
	v1alpha1.GroupSyncParameters
	assignDefault *bool
}

// settings are those of any of the three kinds, as Coder has them.
type settings struct {
	field         string              // The claim to read. The sync is off while it is empty.
	mapping       map[string][]string // From a value of the claim to IDs.
	regexFilter   string
	autoCreate    bool
	assignDefault bool
	legacyMapping bool // The server's flags map names to groups, which no write can keep.
}

func sortedSet(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

func (s settings) equal(other settings) bool {
	sameTargets := func(a, b []string) bool { return slices.Equal(sortedSet(a), sortedSet(b)) }
	return s.field == other.field &&
		s.regexFilter == other.regexFilter &&
		s.autoCreate == other.autoCreate &&
		s.assignDefault == other.assignDefault &&
		s.legacyMapping == other.legacyMapping &&
		maps.EqualFunc(s.mapping, other.mapping, sameTargets)
}

// applyTo returns Coder's settings with each field replaced that the spec sets. The map names has the name for each ID
// that a mapping may lead to.
func (s spec) applyTo(have settings, names map[string]string, noun string) (want settings, err error) {
	want = settings{
		field:         ptr.Deref(s.Field, have.field),
		regexFilter:   ptr.Deref(s.RegexFilter, have.regexFilter),
		autoCreate:    ptr.Deref(s.AutoCreateMissingGroups, have.autoCreate),
		assignDefault: ptr.Deref(s.assignDefault, have.assignDefault),
		mapping:       have.mapping,
		legacyMapping: have.legacyMapping && s.Mapping == nil,
	}
	if _, err := regexp.Compile(want.regexFilter); err != nil {
		return want, reconciler.Problemf(v1alpha1.ReasonInvalid, msgRegex, err)
	}
	if want.legacyMapping && !want.equal(have) {
		return want, reconciler.Problemf(v1alpha1.ReasonInvalid, msgLegacy)
	}
	if s.Mapping != nil {
		want.mapping, err = resolve(*s.Mapping, names, noun)
	}
	return want, err
}

// resolve turns a spec's mapping into Coder's, which has IDs. It fails if any target is missing, since with a part of
// the mapping people would lose what they have at their next sign-in.
func resolve(entries []v1alpha1.ClaimMapping, names map[string]string, noun string) (map[string][]string, error) {
	ids := map[string]string{}
	for id, name := range names {
		ids[id] = id
		ids[name] = id
	}
	var missing []string
	mapping := map[string][]string{}
	for _, entry := range entries {
		var to []string
		for _, name := range entry.To {
			to = append(to, ids[name])
			if ids[name] == "" {
				missing = append(missing, name)
			}
		}
		mapping[entry.Value] = append([]string{}, sortedSet(to)...)
	}
	if len(missing) > 0 {
		some := licensed.ForMessage(sortedSet(missing))
		return nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoTargets, noun, some)
	}
	return mapping, nil
}

func (s settings) observation(org uuid.UUID, names map[string]string) v1alpha1.SyncObservation {
	var mapping []v1alpha1.ObservedMapping
	for value, ids := range s.mapping {
		var to []string
		for _, id := range ids {
			to = append(to, cmp.Or(names[id], id))
		}
		mapping = append(mapping, v1alpha1.ObservedMapping{Value: value, To: sortedSet(to)})
	}
	return v1alpha1.SyncObservation{
		ID:                      org.String(),
		Field:                   s.field,
		RegexFilter:             s.regexFilter,
		AutoCreateMissingGroups: s.autoCreate,
		AssignDefault:           s.assignDefault,
		Mapping:                 licensed.ForStatus(mapping, func(m v1alpha1.ObservedMapping) string { return m.Value }),
	}
}
