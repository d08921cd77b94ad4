package controllertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/test/fixture"
)

// swaggers are Coder's own descriptions of its API, by version.
var swaggers = map[string]func() (*spec.Swagger, error){
	codertest.Oldest:     sync.OnceValues(func() (*spec.Swagger, error) { return readSwagger(codertest.Oldest) }),
	codertest.NewestRead: sync.OnceValues(func() (*spec.Swagger, error) { return readSwagger(codertest.NewestRead) }),
}

func readSwagger(version string) (*spec.Swagger, error) {
	dir, err := fixture.Module("github.com/coder/coder/v2", version)
	if err != nil {
		return nil, err
	}
	raw, err := os.ReadFile(filepath.Join(dir, "coderd", "apidoc", "swagger.json"))
	if err != nil {
		return nil, err
	}
	doc := &spec.Swagger{}
	if err := json.Unmarshal(raw, doc); err != nil {
		return nil, err
	}
	correctDefinitions(doc, version)
	return doc, nil
}

// correctDefinitions makes a swagger.json describe what Coder's handlers really send and take.
func correctDefinitions(doc *spec.Swagger, version string) {
	doc.Definitions[plainText] = *spec.StringProperty()
	doc.Definitions[proxyWithToken] = *new(spec.Schema).Typed("object", "").
		SetProperty("proxy", *definition("codersdk.WorkspaceProxy")).
		SetProperty("proxy_token", *spec.StringProperty())
	doc.Definitions["regexp.Regexp"] = *spec.StringProperty() // Go writes one as text.
	// The handler adds the owner's name to a token, and writes each allowed target as text. Percentiles have capitals.
	token := doc.Definitions["codersdk.APIKey"]
	token.SetProperty("username", *spec.StringProperty())
	token.SetProperty("allow_list", *spec.ArrayProperty(spec.StringProperty()))
	stats := doc.Definitions["codersdk.TransitionStats"]
	stats.SetProperty("P50", *spec.Int64Property()).SetProperty("P95", *spec.Int64Property())
	// A preset has no JSON tags, so its fields have the capitals of their names in Go.
	for _, name := range []string{"codersdk.Preset", "codersdk.PresetParameter"} {
		properties := doc.Definitions[name].Properties
		for field, schema := range maps.Clone(properties) {
			properties[strings.ToUpper(field[:1])+field[1:]] = schema
		}
	}
	preset := doc.Definitions["codersdk.Preset"]
	preset.SetProperty("ID", *spec.StringProperty())
	if version == codertest.Oldest { // It has no avatar to set, and ignores the field.
		profile := doc.Definitions["codersdk.UpdateUserProfileRequest"]
		profile.SetProperty("avatar_url", *spec.StringProperty())
	}
}

// Replies that swagger.json doesn't define.
const (
	proxyWithToken = "codersdk.UpdateWorkspaceProxyResponse"
	plainText      = "string"
	terraformState = "any JSON" // It has no definition, and so anything fits.
)

// errata are successful replies that Coder's handlers make and its swagger.json gets wrong.
var errata = map[string]struct {
	status     int
	definition string
}{
	"GET /workspaceproxies": {http.StatusOK, "codersdk.RegionsResponse-codersdk_WorkspaceProxy"},

	"GET /workspacebuilds/{workspacebuild}/state": {http.StatusOK, terraformState},

	"POST /organizations/{organization}/templates":       {http.StatusCreated, "codersdk.Template"},
	"POST /users/{user}/workspaces":                      {http.StatusCreated, "codersdk.Workspace"},
	"POST /workspaces/{workspace}/builds":                {http.StatusCreated, "codersdk.WorkspaceBuild"},
	"POST /templateversions/{templateversion}/archive":   {http.StatusOK, plainText},
	"POST /templateversions/{templateversion}/unarchive": {http.StatusOK, plainText},
	"DELETE /groups/{group}":                             {http.StatusOK, "codersdk.Response"},
	"POST /workspaceproxies":                             {http.StatusCreated, proxyWithToken},
	"PATCH /workspaceproxies/{workspaceproxy}":           {http.StatusOK, proxyWithToken},
}

// someVariableTypes are all that swagger.json lists, though Coder passes on any type of Terraform's.
var someVariableTypes = []any{"string", "number", "bool"}

// An exchange is a call to Coder and its reply.
type exchange struct {
	method, path string
	sent         []byte
	status       int
	received     []byte
}

// checkSwagger holds a request against every version, and its reply against the one whose types wrote it. A real Coder
// of any other version may reply with fields that we have no description of, so only the requests to it are checked.
func (e *Env) checkSwagger(x exchange) {
	writer := e.Version
	if e.Fake != nil {
		writer = codertest.NewestRead // It writes the types of that codersdk, whichever version it stands for.
	}
	for version, swagger := range swaggers {
		doc, err := swagger()
		e.Must(err)
		if err := x.conforms(doc, version == writer); err != nil {
			e.Errorf("%s %s disagrees with the swagger.json of %s: %v", x.method, x.path, version, err)
		}
	}
}

// conforms checks that an exchange uses a documented route and status, and that its bodies have only
// documented fields, of the documented types and values.
func (x exchange) conforms(doc *spec.Swagger, withReply bool) error {
	route, op := operation(doc, x.method, x.path)
	if op == nil {
		return errors.New("no such route")
	}
	for _, p := range op.Parameters {
		if p.In == "body" {
			if err := fitsJSON(doc, p.Schema, x.sent, "request"); err != nil {
				return err
			}
		}
	}
	documented, ok := op.Responses.StatusCodeResponses[x.status]
	fix := errata[x.method+" "+route]
	switch {
	case !withReply:
		return nil
	case x.status >= http.StatusBadRequest:
		return fitsJSON(doc, definition("codersdk.Response"), x.received, "error")
	case fix.status == x.status:
		return fitsJSON(doc, definition(fix.definition), x.received, "reply")
	case !ok:
		return fmt.Errorf("%s has no status %d", route, x.status)
	case documented.Schema == nil:
		return nil
	}
	return fitsJSON(doc, documented.Schema, x.received, "reply")
}

func definition(name string) *spec.Schema { return spec.RefSchema("#/definitions/" + name) }

// operation returns the matching route with the fewest parameters.
func operation(doc *spec.Swagger, method, path string) (route string, op *spec.Operation) {
	matches := func(want, got string) bool { return want == got || strings.HasPrefix(want, "{") }
	for candidate, item := range doc.Paths.Paths {
		candidate = strings.TrimPrefix(candidate, "/api/v2") // Later versions have it in each path.
		if !slices.EqualFunc(strings.Split(candidate, "/"), strings.Split(path, "/"), matches) {
			continue
		}
		found := map[string]*spec.Operation{
			"GET": item.Get, "POST": item.Post, "PUT": item.Put, "PATCH": item.Patch, "DELETE": item.Delete,
		}[method]
		if found != nil && (op == nil || strings.Count(candidate, "{") < strings.Count(route, "{")) {
			route = candidate
			op = found
		}
	}
	return route, op
}

// fitsJSON checks a body against a schema. Errors name the place in the body, starting with at.
func fitsJSON(doc *spec.Swagger, s *spec.Schema, raw []byte, at string) error {
	var v any
	if err := json.Unmarshal(raw, &v); err != nil {
		return fmt.Errorf("%s: %w", at, err)
	}
	return fits(doc, s, v, at)
}

// fits is stricter than a JSON Schema validator in refusing unknown fields, and laxer in taking
// null and "", which Go writes for what is unset.
func fits(doc *spec.Swagger, schema *spec.Schema, value any, at string) error {
	if value == nil || value == "" {
		return nil
	}
	if name, ok := strings.CutPrefix(schema.Ref.String(), "#/definitions/"); ok {
		return fits(doc, new(doc.Definitions[name]), value, at)
	}
	if len(schema.AllOf) > 0 {
		return fits(doc, &schema.AllOf[0], value, at)
	}
	if len(schema.Type) == 0 {
		return nil
	}
	if got := typeOf(value); got != strings.Replace(schema.Type[0], "integer", "number", 1) {
		return fmt.Errorf("%s has type %s, want %s", at, got, schema.Type[0])
	}
	switch value := value.(type) {
	case map[string]any:
		return fitsObject(doc, schema, value, at)
	case []any:
		var errs []error
		for i, item := range value {
			errs = append(errs, fits(doc, schema.Items.Schema, item, at+"."+strconv.Itoa(i)))
		}
		return errors.Join(errs...)
	}
	if len(schema.Enum) > 0 && !slices.Contains(schema.Enum, value) && !slices.Equal(schema.Enum, someVariableTypes) {
		return fmt.Errorf("%s is %v, want one of %v", at, value, schema.Enum)
	}
	return nil
}

func fitsObject(doc *spec.Swagger, schema *spec.Schema, fields map[string]any, at string) error {
	var errs []error
	for _, name := range schema.Required {
		if _, ok := fields[name]; !ok {
			errs = append(errs, fmt.Errorf("%s lacks %s", at, name))
		}
	}
	for name, value := range fields {
		property, known := schema.Properties[name]
		switch extra := schema.AdditionalProperties; {
		case known:
			errs = append(errs, fits(doc, &property, value, at+"."+name))
		case extra == nil:
			errs = append(errs, fmt.Errorf("%s has the unknown field %s", at, name))
		case extra.Schema != nil:
			errs = append(errs, fits(doc, extra.Schema, value, at+"."+name))
		}
	}
	return errors.Join(errs...)
}

func typeOf(v any) string {
	switch v.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	}
	return "number"
}
