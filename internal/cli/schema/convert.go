package schema

import (
	"strconv"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

// draft is the one that OpenAPI's keywords mean the same in.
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

func ofKind(crd *extv1.CustomResourceDefinition) extv1.JSONSchemaProps {
	version := crd.Spec.Versions[0]
	s := strict(*version.Schema.OpenAPIV3Schema.DeepCopy())
	s.Title = crd.Spec.Names.Kind
	s.Required = append(s.Required, "apiVersion", "kind")
	s.Properties["apiVersion"] = constant(crd.Spec.Group + "/" + version.Name)
	s.Properties["kind"] = constant(crd.Spec.Names.Kind)
	// The API server knows metadata by itself, so a CRD names few of its fields or none.
	metadata := s.Properties["metadata"]
	metadata.AdditionalProperties = nil
	s.Properties["metadata"] = metadata
	return s
}

func constant(value string) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "string", Enum: []extv1.JSON{{Raw: []byte(strconv.Quote(value))}}}
}

// strict says in JSON Schema what Kubernetes' extensions and strict field validation imply.
func strict(s extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	for name, property := range s.Properties {
		s.Properties[name] = strict(property)
	}
	if s.Items != nil && s.Items.Schema != nil {
		s.Items.Schema = new(strict(*s.Items.Schema))
	}
	switch more := s.AdditionalProperties; {
	case more != nil && more.Schema != nil:
		more.Schema = new(strict(*more.Schema))
	case more == nil && len(s.Properties) > 0 && !ptr.Deref(s.XPreserveUnknownFields, false):
		s.AdditionalProperties = &extv1.JSONSchemaPropsOrBool{Allows: false}
	}
	if s.XIntOrString {
		s.AnyOf = []extv1.JSONSchemaProps{{Type: "integer"}, {Type: "string"}}
	}
	// The API server fills in a default before it asks for what is required.
	var required []string
	for _, name := range s.Required {
		if s.Properties[name].Default == nil {
			required = append(required, name)
		}
	}
	s.Required, s.UniqueItems, s.XValidations = required, ptr.Deref(s.XListType, "") == "set", nil
	return s
}
