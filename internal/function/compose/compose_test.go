package compose

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/xrd"
	"github.com/coderplane/coderplane/test/table"
)

const (
	external    = "external: {urlSecretRef: {name: db}}"
	objectStore = "objectStore: {destinationPath: 's3://bucket'}"
)

// request returns that of a composite in an empty cluster, with the status of an earlier pass.
func request(t *testing.T, kind, defaults, spec string, last v1alpha1.Status) Request {
	t.Helper()
	emptyCluster := func(observed.Selector) ([]observed.Resource, bool) { return nil, true }
	settings := "{apiVersion: fn.coder.com/v1alpha1, kind: Settings, defaults: {" + defaults + "}}"
	return Request{
		Observed: observed.New(plan.Composite{Kind: kind, Name: "coder", Namespace: "team"}, nil, emptyCluster),
		Spec:     table.Parse[map[string]any](t, "{"+spec+"}"),
		Settings: table.Parse[map[string]any](t, settings),
		Status: func(into any) error {
			data, err := json.Marshal(last)
			if err != nil {
				return err
			}
			return json.Unmarshal(data, into)
		},
	}
}

// refusal returns why a request is refused, or "".
func refusal(request Request) string {
	if _, err := Compose(request); err != nil {
		return err.Error()
	}
	return ""
}

func TestMergedSpecIsValidated(t *testing.T) {
	cases := map[string]struct{ kind, defaults, spec, want string }{
		"a default is held to a CEL rule": {
			v1alpha1.KindControlPlane, "database: {backup: {retention: 48h}}", "database: {backup: {" + objectStore + "}}",
			"spec.database.backup.retention: give days, weeks or months, such as 30d, 4w or 6m",
		},
		"and to a pattern": {
			v1alpha1.KindControlPlane, "priorityClassName: High", "",
			"spec.priorityClassName: is not a name: use lower-case letters, digits, hyphens and dots",
		},
		"and to an enum": {
			v1alpha1.KindControlPlane, "service: {sessionAffinity: Sticky}", "",
			`spec.service.sessionAffinity: use one of "None", "ClientIP"`,
		},
		"and to a bound": {
			v1alpha1.KindControlPlane, "replicas: -1", "", "spec.replicas: should be greater than or equal to 0",
		},
		"and to a format": {
			v1alpha1.KindControlPlane, "database: {recovery: {targetTime: noon}}", "",
			"spec.database.recovery.targetTime: is not a time such as 2026-01-31T08:00:00Z",
		},
		"and to a list's keys": {
			v1alpha1.KindControlPlane, "tls: {secretNames: [a, a]}", "",
			"spec.tls.secretNames[1]: repeats an earlier entry: remove one of the two",
		},
		"and must be whole": {
			v1alpha1.KindControlPlane, "rbac: {extraRules: [{apiGroups: [''], resources: [pods]}]}", "",
			"spec.rbac.extraRules[0].verbs: is missing: give it a value",
		},
		"a rule holds across a default and the user's field": {
			v1alpha1.KindControlPlane, "bootstrap: {adminGroups: [a]}",
			"bootstrap: {adminUsers: [{username: a, email: a@a, loginType: oidc}]}",
			"spec.bootstrap: Coder takes the roles of OIDC users from adminGroups alone: " +
				"remove the adminUsers with loginType oidc, or adminGroups",
		},
		"a message quotes no URL": {
			v1alpha1.KindControlPlane, "accessURL: 'https://a:hunter@a'", "",
			"spec.accessURL: must be a URL with a scheme and no query or credentials, such as https://coder.example.com",
		},
		"a template's name is one that Coder takes": {
			v1alpha1.KindControlPlane, "bootstrap: {}", "templates: [{name: new, files: {a: a}}]",
			`spec.templates[0].name: Coder keeps the name "new" for itself: choose another`,
		},
		"a default that the user overrides does no harm": {v1alpha1.KindControlPlane, "replicas: -1", "replicas: 1", ""},
		"nor does an empty one":                          {v1alpha1.KindControlPlane, "image: '', accessURL: null", "", ""},
		"nor one for a database that isn't composed": {
			v1alpha1.KindControlPlane, "database: {instances: 3}", "extraArgs: ['--postgres-url=postgres://db']", "",
		},
		"nor tags beside a key that exists": {v1alpha1.KindProvisioner, "tags: {a: b}", "coderURL: 'https://a'", ""},
	}
	for reason, tc := range cases {
		table.Check(t, reason, tc.want, refusal(request(t, tc.kind, tc.defaults, tc.spec, v1alpha1.Status{})))
	}
}

// The schema's rule and the merge each list the fields of a composed database, so a new field must be added to both.
func TestExternalExcludesAComposedDatabase(t *testing.T) {
	definition, err := xrd.Define(v1alpha1.KindControlPlane)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := definition.Schema()
	if err != nil {
		t.Fatal(err)
	}
	spec := schema.Properties["spec"]
	fields := maps.Clone(spec.Properties["database"].Properties)
	delete(fields, "external")
	delete(fields, "deletionPolicy")
	table.Check(t, "ClusterFields should be all others",
		slices.Sorted(maps.Keys(fields)), slices.Sorted(slices.Values(database.ClusterFields)))

	byType := map[string]string{"integer": "1", "string": "a", "object": "{}", "array": "[{}]"}
	byName := map[string]string{
		"parameters": "{a: a}", "nodeSelector": "{a: a}", "podLabels": "{a: a}", "imagePullSecrets": "[{name: a}]",
		"recovery": "{backupRef: {name: a}}", "revertTo": "{backupRef: {name: a}}", "backup": "{" + objectStore + "}",
	}
	for name, schema := range fields {
		value, special := byName[name]
		if !special {
			value = byType[schema.Type]
		}
		both := fmt.Sprintf("database: {%s: %s, %s}", name, value, external)
		table.Check(t, both, "spec.database: two database sources: with external, remove all other fields but deletionPolicy",
			refusal(request(t, v1alpha1.KindControlPlane, "", both, v1alpha1.Status{})))
	}
}

func TestAcceptedSpecRunsOn(t *testing.T) {
	// An earlier release accepted each of these.
	cases := map[string]struct{ kind, defaults, spec string }{
		"spec.database.backup.retention": {
			v1alpha1.KindControlPlane, "database: {backup: {retention: 48h, " + objectStore + "}}", "",
		},
		"spec.templates[0].failureTTL": {
			v1alpha1.KindControlPlane, "bootstrap: {}", "templates: [{name: a, files: {a: a}, failureTTL: 30s}]",
		},
		"spec.bootstrap.coderURL": {
			v1alpha1.KindWorkspaceProxy, "", "bootstrap: {coderURL: 'https://a/coder', credentialsSecretRef: {name: a}}",
		},
	}
	for field, tc := range cases {
		t.Run(field, func(t *testing.T) {
			refusedField := func(last v1alpha1.Status, conditions ...plan.Condition) string {
				next := request(t, tc.kind, tc.defaults, tc.spec, last)
				next.Observed.Conditions = conditions
				refused, _, _ := strings.Cut(refusal(next), ": ")
				return refused
			}

			first := request(t, tc.kind, tc.defaults, tc.spec, v1alpha1.Status{})
			table.Check(t, "A new composite should be refused.", true, strings.HasPrefix(refusal(first), field+": "))

			accepted := v1alpha1.Status{Phase: v1alpha1.PhaseReady, SpecHash: first.Observed.Composite.SpecHash}
			table.Check(t, "The spec that was accepted should run on.", "", refusedField(accepted))

			valid := plan.Condition{Type: v1alpha1.TypeSpecValid, True: true}
			edited := v1alpha1.Status{Phase: v1alpha1.PhaseReady, SpecHash: "another"}
			table.Check(t, "An edit should be refused.", field, refusedField(edited, valid))

			firstRelease := v1alpha1.Status{Phase: v1alpha1.PhaseReady}
			table.Check(t, "What the first release accepted should run on.", "", refusedField(firstRelease, valid))
			table.Check(t, "What it refused should stay refused.", field,
				refusedField(firstRelease, plan.Condition{Type: v1alpha1.TypeSpecValid}))
		})
	}
}

// The API server keeps a stored value that breaks a newer rule, for as long as edits leave that value alone.
func TestRatchetedValueSurvivesAnEdit(t *testing.T) {
	const ratcheted = "priorityClassName: High"
	cases := map[string]struct {
		defaults, spec string
		wasValid       bool
		wantField      string
	}{
		"An edit of another field should be accepted.": {"", ratcheted + ", replicas: 2", true, ""},
		"So should new defaults.":                      {"replicas: 2", ratcheted, true, ""},
		"A wrong default should still be refused.":     {"replicas: -1", ratcheted, true, "spec.replicas"},
		"The API server never sees a default.":         {ratcheted, "replicas: 2", true, "spec.priorityClassName"},
		"What was refused should stay refused.":        {"", ratcheted, false, "spec.priorityClassName"},
	}
	for reason, tc := range cases {
		beforeTheEdit := v1alpha1.Status{Phase: v1alpha1.PhaseReady, SpecHash: "another"}
		edited := request(t, v1alpha1.KindControlPlane, tc.defaults, tc.spec, beforeTheEdit)
		edited.Observed.Conditions = []plan.Condition{{Type: v1alpha1.TypeSpecValid, True: tc.wasValid}}

		refusedField, _, _ := strings.Cut(refusal(edited), ": ")
		table.Check(t, reason, tc.wantField, refusedField)
	}
}

// A tenant can write the status, and so claim that any spec has been accepted.
func TestAcceptedSpecIsStillCheckedInGo(t *testing.T) {
	const spec = "annotations: {crossplane.io/paused: 'true'}"
	first := request(t, v1alpha1.KindControlPlane, "", spec, v1alpha1.Status{})
	want := `spec.annotations: "crossplane.io/paused" is reserved: use a prefix of your own`
	table.Check(t, "A reserved key should be refused.", want, refusal(first))

	claimed := v1alpha1.Status{SpecHash: first.Observed.Composite.SpecHash}
	table.Check(t, "No status should change that.", want, refusal(request(t, v1alpha1.KindControlPlane, "", spec, claimed)))
}
