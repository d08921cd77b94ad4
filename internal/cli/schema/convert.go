package schema

import (
	"slices"
	"strconv"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

// draft is the version of JSON Schema in which the keywords mean the same as in a CRD.
const draft = "http://json-schema.org/draft-04/schema#"

// union returns a schema that takes an object of any of the kinds.
func union(crds []*extv1.CustomResourceDefinition) extv1.JSONSchemaProps {
	var all extv1.JSONSchemaProps
	for _, crd := range crds {
		all.AnyOf = append(all.AnyOf, ofKind(crd))
	}
	if len(crds) == 1 {
		all = all.AnyOf[0]
	}
	all.Schema = draft
	return all
}

// ofKind returns a schema that takes only objects with the apiVersion and the kind of a CRD.
func ofKind(crd *extv1.CustomResourceDefinition) extv1.JSONSchemaProps {
	version := crd.Spec.Versions[0]
	schema := strict(*version.Schema.OpenAPIV3Schema.DeepCopy())
	schema.Title = crd.Spec.Names.Kind
	schema.Required = append(schema.Required, "apiVersion", "kind")
	schema.Properties["apiVersion"] = constant(crd.Spec.Group + "/" + version.Name)
	schema.Properties["kind"] = constant(crd.Spec.Names.Kind)
	// The API server knows metadata by itself, so a CRD names few of its fields or none.
	metadata := schema.Properties["metadata"]
	metadata.AdditionalProperties = nil
	schema.Properties["metadata"] = metadata
	return schema
}

func constant(value string) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "string", Enum: []extv1.JSON{{Raw: []byte(strconv.Quote(value))}}}
}

// strict says in JSON Schema what Kubernetes' extensions and strict field validation imply, at every depth.
func strict(schema extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	for name, property := range schema.Properties {
		schema.Properties[name] = strict(property)
	}
	if items := schema.Items; items != nil && items.Schema != nil {
		items.Schema = new(strict(*items.Schema))
	}
	if mapValues := schema.AdditionalProperties; mapValues != nil && mapValues.Schema != nil {
		mapValues.Schema = new(strict(*mapValues.Schema))
	}

	// Kubernetes refuses a field that a struct doesn't have, where JSON Schema allows it by default.
	isStruct := len(schema.Properties) > 0 && schema.AdditionalProperties == nil
	if isStruct && !ptr.Deref(schema.XPreserveUnknownFields, false) {
		schema.AdditionalProperties = &extv1.JSONSchemaPropsOrBool{Allows: false}
	}
	if schema.XIntOrString {
		schema.AnyOf = []extv1.JSONSchemaProps{{Type: "integer"}, {Type: "string"}}
	}
	schema.UniqueItems = ptr.Deref(schema.XListType, "") == "set"
	// CEL rules have no equal in JSON Schema.
	schema.XValidations = nil
	// The API server fills in a default before it asks for what is required.
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool {
		return schema.Properties[name].Default != nil
	})
	return schema
}
