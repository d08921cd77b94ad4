package definitions

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

var release = flag.Bool("release", false, "store today's schemas as the released ones, if they are compatible")

const releasedFile = "testdata/released.json.gz"

// harmless lists, in order, the findings that can't refuse a stored object, each under a comment that says why.
// A wider pattern is one, and so is a rule that only a new field can break. A release empties the list.
var harmless = []string{
	"CoderControlPlane/v1alpha1.spec.bootstrap" + adminsWhileOff,
	"CoderControlPlane/v1alpha1.spec.database.backup.retention" + retentionUnits,
	"CoderControlPlane/v1alpha1.spec.database" + externalAlone,
	"CoderControlPlane/v1alpha1.spec.templates[]" + rolloutNeedsTest,
	"CoderControlPlane/v1alpha1.spec.templates[]" + testOrSkip,
	"CoderControlPlane/v1alpha1.spec.templates[]" + oneSource,
	"CoderControlPlane/v1alpha1.spec.templates[]" + oneOrganization,
	"License/v1alpha1.spec: has the new rule has(self.forProvider.secretRef)" + orObserves,
	"ProvisionerKey/v1alpha1.spec.forProvider" + oneOrganization,
	"ProvisionerKey/v1alpha1.spec: has the new rule has(self.writeConnectionSecretToRef)" + orObserves,
	"ProxyRegistration/v1alpha1.spec: has the new rule has(self.writeConnectionSecretToRef)" + orObserves,
	"Template/v1alpha1.spec.forProvider" + rolloutNeedsTest,
	"Template/v1alpha1.spec.forProvider" + testOrSkip,
	"Template/v1alpha1.spec.forProvider" + oneOrganization,
	"Template/v1alpha1.spec" + strings.ReplaceAll(oneSource, "self.", "self.forProvider.") + orObserves,
	"User/v1alpha1.spec: has the new rule has(self.forProvider.email)" + orObserves,
	"XCoderControlPlane/v1alpha1.spec.bootstrap" + adminsWhileOff,
	"XCoderControlPlane/v1alpha1.spec.database.backup.retention" + retentionUnits,
	"XCoderControlPlane/v1alpha1.spec.database" + externalAlone,
	"XCoderControlPlane/v1alpha1.spec.templates[]" + rolloutNeedsTest,
	"XCoderControlPlane/v1alpha1.spec.templates[]" + testOrSkip,
	"XCoderControlPlane/v1alpha1.spec.templates[]" + oneSource,
	"XCoderControlPlane/v1alpha1.spec.templates[]" + oneOrganization,
}

const (
	// It is the released rule, which no longer applies while bootstrap is off.
	adminsWhileOff = ": has the new rule " +
		"!has(self.adminGroups) || size(self.adminGroups) == 0 || !has(self.adminUsers) || " +
		"!self.adminUsers.exists(u, has(u.loginType) && u.loginType == 'oidc') || has(self.enabled) && !self.enabled"
	// It is the released rule, extended to twelve new fields. The function has refused those since it has had them.
	externalAlone = ": has the new rule !has(self.external) || !(" +
		"has(self.instances) || has(self.storage) || has(self.walStorage) || has(self.imageName) || " +
		"has(self.resources) || has(self.synchronous) || has(self.metrics) || has(self.backup) || " +
		"has(self.recovery) || has(self.revertTo) || has(self.affinity) || has(self.priorityClassName) || has(self.serviceAccount) || " +
		"has(self.parameters) && size(self.parameters) > 0 || has(self.nodeSelector) && size(self.nodeSelector) > 0 || " +
		"has(self.tolerations) && size(self.tolerations) > 0 || " +
		"has(self.topologySpreadConstraints) && size(self.topologySpreadConstraints) > 0 || " +
		"has(self.imagePullSecrets) && size(self.imagePullSecrets) > 0 || has(self.podLabels) && size(self.podLabels) > 0)"
	// It is the released pattern, with a message.
	retentionUnits = ": has the new rule self.matches('^[1-9][0-9]*[dwm]$')"
	// Only the new field rollout can break it.
	rolloutNeedsTest = ": has the new rule " +
		"!has(self.rollout) || !has(self.rollout.strategy) || self.rollout.strategy == 'None' || has(self.test)"
	// Only the new field skipRehearsal can break it.
	testOrSkip = ": has the new rule !has(self.skipRehearsal) || !self.skipRehearsal || !has(self.test)"
	// It is the released rule on files and configMapRef, widened by two new fields.
	oneSource = ": has the new rule " +
		"[has(self.files), has(self.configMapRef), has(self.git), has(self.oci)].exists_one(x, x)"
	// Only the new fields organizationRef and organizationSelector can break it.
	oneOrganization = ": has the new rule " +
		"[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1"
	// What comes before it was required without exception.
	orObserves = " || has(self.managementPolicies) && self.managementPolicies == ['Observe']"
)

// TestReleasedFields keeps what users have stored valid: no schema accepts less than its released form did.
func TestReleasedFields(t *testing.T) {
	today := schemas(t)
	var found []string
	for kind, old := range released(t) {
		found = append(found, narrowings(kind, old, today[kind])...)
	}
	slices.Sort(found)
	if diff := cmp.Diff(harmless, found); diff != "" {
		t.Fatalf("these changes may refuse what users have stored: -harmless, +found:\n%s", diff)
	}
	if *release {
		var buf bytes.Buffer
		w := gzip.NewWriter(&buf)
		must(t, errors.Join(json.NewEncoder(w).Encode(today), w.Close()))
		must(t, os.WriteFile(releasedFile, buf.Bytes(), 0o644))
	}
}

func released(t *testing.T) (all map[string]schema) {
	data, err := os.ReadFile(releasedFile)
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	must(t, json.NewDecoder(r).Decode(&all))
	return all
}

// schemas returns those of the XRDs, the provider's CRDs and the function's input, by kind and version.
func schemas(t *testing.T) map[string]schema {
	xrds, _ := filepath.Glob("*.yaml")
	crds, _ := filepath.Glob("../../package/*/*/*.yaml")
	all := map[string]schema{}
	for _, path := range slices.Concat(xrds, crds) {
		data, err := os.ReadFile(path)
		must(t, err)
		var d struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Schema struct{ OpenAPIV3Schema schema }
				}
			}
		}
		must(t, yaml.Unmarshal(data, &d))
		for _, v := range d.Spec.Versions {
			dropDescriptions(v.Schema.OpenAPIV3Schema)
			all[d.Spec.Names.Kind+"/"+v.Name] = v.Schema.OpenAPIV3Schema
		}
	}
	return all
}

func dropDescriptions(s schema) {
	// A field of that name has a schema, not a string.
	if _, ok := s["description"].(string); ok {
		delete(s, "description")
	}
	for _, v := range s {
		if child, ok := v.(schema); ok {
			dropDescriptions(child)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
