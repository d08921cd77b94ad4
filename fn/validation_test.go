package main

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	kfield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// validated describes each kind. Its valid specs hold the fields that need others around them. Its cases are what
// no probe of one field gives: rules that span fields, and rules about the insides of Kubernetes' types.
var validated = []struct {
	kind  string
	spec  any
	valid []string
	cases []string
}{{
	kind: controlPlane, spec: v1alpha1.CoderControlPlaneSpec{},
	valid: []string{
		`{bootstrap: {}, oidc: {issuerURL: 'https://a', clientID: a}, expose: {ingress: {host: a}}, ` + backups + `,
			templates: [{name: a, files: {a: a}}]}`,
		`{bootstrap: {}, expose: {gateway: {host: a, parentRefs: [{name: a}]}}, ` + external + `,
			templates: [{name: a, configMapRef: {name: a}}]}`,
		"{bootstrap: {}, templates: [{name: a, git: {url: 'https://a/a'}, test: {}}]}",
		"{bootstrap: {}, templates: [{name: a, oci: {image: 'a/a:a'}}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, organizationRef: {name: a}}]}",
		"database: {backup: {volumeSnapshot: {}}, recovery: {objectStore: {destinationPath: 's3://a', serverName: a}}}",
		"database: {recovery: {backupRef: {name: a}}}",
		"database: {revertTo: {backupRef: {name: a}, fromCluster: coder-db}}",
		`{database: {imageName: 'a:17'}, tls: {issuerRef: {name: a, kind: Issuer}},
			expose: {ingress: {host: a, tls: {issuerRef: {name: a, kind: Issuer}}}}}`,
		"database: {instances: 32, synchronous: {number: 0}}",
		`expose: {gateway: {host: a, listenerSet: {parentRef: {name: a},
			listeners: [{name: a, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: a}]}}]}}}`,
		"database: {recovery: {controlPlaneRef: {name: a}}}",
	},
	cases: []string{
		"{extraArgs: [--postgres-url=a], " + external + "}",
		"{extraEnv: [{name: CODER_PG_CONNECTION_URL, value: a}], " + external + "}",
		"{licenseSecretRef: {name: a}, bootstrap: {enabled: false}}",
		"licenseSecretRef: {name: a}",
		"bootstrap: {adminGroups: [a], adminUsers: [" + adminB + "]}",
		"bootstrap: {adminUsers: [{username: a, email: a@a}, {username: A, email: b@a}]}",
		"bootstrap: {adminUsers: [{username: a, email: a@a}, {username: b, email: a@a}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, failureTTL: 30s}]}",
		"database: {instances: 1, external: {urlSecretRef: {name: a}}}",
		"database: {backup: {volumeSnapshot: {}, objectStore: {destinationPath: 's3://a'}}}",
		"database: {backup: {volumeSnapshot: {}, retention: 1d}}",
		"database: {recovery: {backupRef: {name: a}, targetTime: '2026-01-31T08:00:00Z'}}",
		"expose: {ingress: {host: a}, gateway: {host: a, parentRefs: [{name: a}]}}",
		"tls: {issuerRef: {name: a}, secretNames: [a]}",
		"rbac: {workspaceNamespaces: [a]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, variables: [{name: a, value: a, secretRef: {name: a}}]}]}",
		"{bootstrap: {}, templates: [{name: a, git: {url: 'https://a/a'}, oci: {image: 'a/a:a'}}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, rollout: {strategy: Stopped}}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, test: {}, skipRehearsal: true}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, organization: a, organizationRef: {name: a}}]}",
		"{bootstrap: {}, templates: [{name: a, files: {a: a}, organizationRef: {name: a}, organizationSelector: {}}]}",
		"envFrom: [{prefix: a}]",
		"envFrom: [{secretRef: {}}]",
		"extraEnv: [{name: a=b}]",
		"extraEnv: [{name: a, value: a, valueFrom: {}}]",
		"extraEnv: [{name: CODER_ACCESS_URL, value: a}]",
		"rbac: {extraRules: [{verbs: [a]}]}",
		"resources: {limits: {cpu: '1e-300'}}",
		"volumeMounts: [{name: a, mountPath: /a}]",
	},
}, {
	kind: "WorkspaceProxy", spec: v1alpha1.WorkspaceProxySpec{},
	valid: []string{"{" + directToken + "}", proxyBootstrap, "controlPlaneRef: {name: a}"},
	cases: []string{"bootstrap: {coderURL: 'https://a', credentialsSecretRef: {name: a}, proxyName: Primary}",
		"bootstrap: {coderURL: 'https://a/coder', credentialsSecretRef: {name: a}}",
		"bootstrap: {coderURL: 'https://a/', credentialsSecretRef: {name: a}}",
		"{controlPlaneRef: {name: a}, extraEnv: [{name: a=b}]}", "{controlPlaneRef: {name: a}, service: {port: 0}}"},
}, {
	kind: "CoderProvisioner", spec: v1alpha1.CoderProvisionerSpec{},
	valid: []string{"controlPlaneRef: {name: a}", "coderURL: 'https://a'"},
	cases: []string{"{coderURL: 'https://a', tags: {a: a}}", "{coderURL: 'https://a', organizationName: a}",
		"{controlPlaneRef: {name: a}, extraEnv: [{name: a=b}]}"},
}, {
	kind: "CoderWorkspaceAccess", spec: v1alpha1.CoderWorkspaceAccessSpec{},
	valid: []string{"controlPlaneRef: {name: a, namespace: a}", "provisionerRef: {name: a, namespace: a}"},
}}

// passedOn lists, by kind, the fields that a composite passes to a managed resource, and where each goes.
var passedOn = map[string][]struct{ from, crd, to string }{
	controlPlane: {
		{"spec.templates[0]", "templates", "forProvider"},
		{"spec.bootstrap.adminUsers[0].username", "users", "forProvider.username"},
		{"spec.bootstrap.adminUsers[0].email", "users", "forProvider.email"},
		{"spec.bootstrap.adminUsers[0].loginType", "users", "forProvider.loginType"},
		{"spec.bootstrap.operatorSecretRef", "operatoraccesses", "forProvider.credentialsSecretRef"},
		{"spec.licenseSecretRef", "licenses", "forProvider.secretRef"},
	},
	"WorkspaceProxy": {
		{"spec.bootstrap.coderURL", "providerconfigs", "url"},
		{"spec.bootstrap.credentialsSecretRef", "providerconfigs", "tokenSecretRef"},
		{"spec.bootstrap.caBundleSecretRef", "providerconfigs", "caBundleSecretRef"},
		{"spec.bootstrap.proxyName", "proxyregistrations", "forProvider.name"},
		{"spec.bootstrap.displayName", "proxyregistrations", "forProvider.displayName"},
		{"spec.bootstrap.icon", "proxyregistrations", "forProvider.icon"},
	},
	"CoderProvisioner": {
		{"spec.bootstrap.credentialsSecretRef", "providerconfigs", "tokenSecretRef"},
		{"spec.organizationName", "provisionerkeys", "forProvider.organization"},
		{"spec.tags", "provisionerkeys", "forProvider.tags"},
	},
}

// managedSchemas returns, by the field that a kind passes on, the validator of the field that receives it.
func managedSchemas(t *testing.T, kind string) map[string]func(any) kfield.ErrorList {
	validators := map[string]func(any) kfield.ErrorList{}
	for _, passed := range passedOn[kind] {
		data, err := os.ReadFile("../package/provider/crds/coder.m.crossplane.io_" + passed.crd + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		receiver := specSchemaOf(t, data)
		for name := range strings.SplitSeq(passed.to, ".") {
			receiver = receiver.Properties[name]
		}
		if receiver.Type == "" {
			t.Fatalf("%s have no field %s", passed.crd, passed.to)
		}
		validators[passed.from] = validator(t, receiver)
	}
	return validators
}

// TestValidationAgrees holds the function's validation to the XRDs' and to the provider's CRDs. It gives the function
// and the XRD the same specs, made by probing each field of the schemas, and testdata/validation.txt lists those that
// only one of them refuses. What the function accepts and passes on, the CRD of the managed resource must accept too.
func TestValidationAgrees(t *testing.T) {
	t.Parallel()
	var sections []string
	shared := map[reflect.Type]bool{}
	for _, v := range validated {
		s := specSchema(t, v.kind)
		j := &jury{t: t, kind: v.kind, schema: validator(t, s), shared: shared, broken: map[string]bool{}}
		j.managed = managedSchemas(t, v.kind)
		j.passed = map[string]bool{}
		for _, spec := range v.valid {
			j.valid = append(j.valid, j.parse(spec))
		}
		for _, spec := range v.cases {
			if only := j.judge(j.parse(spec)); only != neither && only != both {
				j.differences = append(j.differences, fmt.Sprintf("%s: %s", spec, only))
			}
		}
		j.walk("spec", s, reflect.TypeOf(v.spec), j.valid[0])
		for from := range j.managed {
			if !j.passed[from] {
				t.Errorf("%s %s: no valid spec has this field, so no CRD has judged it", v.kind, from)
			}
		}
		slices.Sort(j.differences)
		lines := append([]string{"[" + v.kind + "]"}, j.differences...)
		sections = append(sections, strings.Join(lines, "\n"))
	}

	const file = "testdata/validation.txt"
	found := strings.Join(sections, "\n\n") + "\n"
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	comment, listed, _ := strings.Cut(string(data), "\n\n")
	if *update {
		listed = found
		if err := os.WriteFile(file, []byte(comment+"\n\n"+listed), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(listed, found); diff != "" {
		t.Errorf("put a rule on its field in apis, or list it in %s with -update: -listed, +found:\n%s", file, diff)
	}
}

// A verdict says who refuses a spec.
type verdict string

const (
	neither      verdict = "neither"
	both         verdict = "both"
	onlySchema   verdict = "XRD"
	onlyFunction verdict = "Go"
)

// A jury has the XRD and the function judge the specs of one kind.
type jury struct {
	t      *testing.T
	kind   string
	schema func(spec any) kfield.ErrorList
	valid  []*object
	// managed judges the fields that are passed on, and passed holds those that it has judged.
	managed map[string]func(any) kfield.ErrorList
	passed  map[string]bool
	// shared are the structs that several kinds embed, which are probed in the first.
	shared map[reflect.Type]bool
	// broken holds the path and message of each rule of the XRD that some spec broke.
	broken      map[string]bool
	differences []string
}

func validator(t *testing.T, s schema) func(any) kfield.ErrorList {
	c, props, path := &cluster{t: t}, &apiextensions.JSONSchemaProps{}, kfield.NewPath("spec")
	c.must(extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&s, props, nil))
	shape, err := structural.NewStructural(props)
	c.must(err)
	values, _, err := validation.NewSchemaValidator(props)
	c.must(err)
	rules := cel.NewValidator(shape, false, celconfig.PerCallLimit)
	return func(spec any) kfield.ErrorList {
		broken, _ := rules.Validate(t.Context(), path, shape, spec, nil, celconfig.RuntimeCELCostBudget)
		fields, _ := spec.(map[string]any)
		repeats := listtype.ValidateListSetsAndMaps(path, shape, fields)
		return slices.Concat(validation.ValidateCustomResource(path, spec, values), broken, repeats)
	}
}

func (j *jury) parse(spec string) *object {
	return &object{Object: map[string]any{"spec": (&cluster{t: j.t}).parse(spec).Object}}
}

// with returns a copy of xr with a value at a path, or with none for nil.
func (j *jury) with(xr *object, path string, value any) *object {
	c, out := &cluster{t: j.t}, xr.DeepCopy()
	if value == nil {
		c.must(fieldpath.Pave(out.Object).DeleteField(path))
	} else {
		c.must(fieldpath.Pave(out.Object).SetValue(path, value))
	}
	return out
}

func (j *jury) judge(xr *object) verdict {
	c := newCluster(j.t, j.kind, "coder", "")
	var spec map[string]any
	c.must(json.Unmarshal([]byte(field(xr, "spec")), &spec)) // As an API server does, with integers.
	faults := j.schema(spec)
	for _, f := range faults {
		j.broken[f.Field+": "+f.Detail] = true
	}

	c.xr.Object["spec"] = spec
	c.call(c.request())
	reason, _, _ := strings.Cut(fatal(c.rsp), ":")
	if reason == string(v1alpha1.ReasonInternalError) {
		j.t.Errorf("%.200s: %s", toJSON(spec), fatal(c.rsp))
	}

	bySchema := len(faults) > 0
	byFunction := reason == string(v1alpha1.ReasonInvalidSpec)
	switch {
	case bySchema && byFunction:
		return both
	case bySchema:
		return onlySchema
	case byFunction:
		return onlyFunction
	}
	j.judgePassedOn(spec)
	return neither
}

// judgePassedOn has the provider's CRDs judge their parts of a spec that the function has accepted.
func (j *jury) judgePassedOn(spec map[string]any) {
	for from, validate := range j.managed {
		value, err := fieldpath.Pave(map[string]any{"spec": spec}).GetValue(from)
		if err != nil {
			continue
		}
		j.passed[from] = true
		if faults := validate(value); len(faults) > 0 {
			j.t.Errorf("%s %s: the function accepts what the managed resource refuses: %.300v", j.kind, from, faults)
		}
	}
}

// walk probes the fields below a path, which has a valid value in xr. The insides of Kubernetes' own types are left
// to the API server, which checks them in the composed object.
func (j *jury) walk(path string, s schema, goType reflect.Type, xr *object) {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	ours := func(t reflect.Type) bool { return !strings.HasPrefix(t.PkgPath(), "k8s.io/") }
	switch {
	case goType.Kind() == reflect.Slice && ours(goType.Elem()) && lookup(xr, path+"[0]") != absent:
		j.probe(path+"[0]", *s.Items.Schema, goType.Elem(), xr)
	case goType.Kind() == reflect.Struct && ours(goType):
		for f := range goType.Fields() {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
				j.probe(path+"."+name, s.Properties[name], f.Type, xr)
			} else if path != "spec" || !j.shared[f.Type] {
				j.shared[f.Type] = true
				j.walk(path, schema{Properties: s.Properties}, f.Type, xr)
			}
		}
	}
	for _, rule := range s.XValidations {
		// A function is never shown the spec before an edit.
		if strings.Contains(rule.Rule, "oldSelf") {
			j.differences = append(j.differences, fmt.Sprintf("%s: %s edit", path, onlySchema))
		} else if !j.broken[strings.TrimSuffix(path+rule.FieldPath, ".")+": "+rule.Message] {
			j.t.Errorf("%s %s: no spec breaks the rule %s: add a case", j.kind, path, rule.Rule)
		}
	}
}

func (j *jury) probe(path string, s schema, goType reflect.Type, parent *object) {
	xr := j.validAt(path, s, parent)
	if xr == nil {
		j.t.Errorf("%s %s: no value is valid: add the field to a valid spec", j.kind, path)
		return
	}
	valid, _ := fieldpath.Pave(xr.Object).GetValue(path)
	all, refused := probes(s, valid), map[verdict][]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		only := j.judge(j.with(xr, path, all[name]))
		refused[only] = append(refused[only], name)
	}
	for _, only := range []verdict{onlySchema, onlyFunction} {
		if names := refused[only]; names != nil {
			j.differences = append(j.differences, fmt.Sprintf("%s: %s %s", path, only, strings.Join(names, " ")))
		}
	}
	j.walk(path, s, goType, xr)
}

// validAt returns a spec that both sides accept, with a value at a path.
func (j *jury) validAt(path string, s schema, parent *object) *object {
	for _, xr := range append([]*object{parent}, j.valid...) {
		if lookup(xr, path) != absent && j.judge(xr) == neither {
			return xr
		}
	}
	for _, value := range candidates(s) {
		if xr := j.with(parent, path, value); j.judge(xr) == neither {
			return xr
		}
	}
	return nil
}
