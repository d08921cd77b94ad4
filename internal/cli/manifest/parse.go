package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// Parse returns the objects in a stream as kubectl reads them, except that it refuses duplicate
// keys. A List stands for its items.
func Parse(content []byte) ([]*Object, error) {
	content, err := ToUTF8(content)
	if err != nil {
		return nil, err
	}
	if !json.Valid(content) {
		if err := CheckYAML(content); err != nil {
			return nil, addHint(err, content)
		}
	}

	var all []*Object
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), len(content))
	for number := 1; ; number++ {
		objects, err := parseNext(decoder)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		all = append(all, objects...)
	}
}

// ToUTF8 decodes text that starts with a byte order mark, as files from Windows often do. Other text is unchanged.
func ToUTF8(content []byte) ([]byte, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// CheckYAML finds bad syntax and duplicate keys, with line numbers that count from the top of the file. The parser of
// kubectl and Helm silently drops the first of two equal keys, and counts lines from the top of each document.
func CheckYAML(content []byte) error {
	decoder := yamlv3.NewDecoder(bytes.NewReader(content))
	for {
		err := decoder.Decode(new(any))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// commonMistakes come of pasting or typing. The parser's message names none of them, and an editor hides most.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`(?m)(^ *|:)\x{a0}`), "has a no-break space: use a plain one"},
	{regexp.MustCompile(`(?m)^[^#\n]*(: |- |[\[,] ?)\*[-.]`), "has a value that starts with *: put it in quotes"},
}

// addHint extends a syntax error with a common mistake that the content has, if any.
func addHint(err error, content []byte) error {
	for _, mistake := range commonMistakes {
		if at := mistake.pattern.FindIndex(content); at != nil {
			line := 1 + bytes.Count(content[:at[0]], []byte("\n"))
			return fmt.Errorf("%w (line %d %s)", err, line, mistake.hint)
		}
	}
	return err
}

// parseNext returns the objects in the next document of a stream, or io.EOF.
func parseNext(decoder *utilyaml.YAMLOrJSONDecoder) ([]*Object, error) {
	var document json.RawMessage
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	return parseDocument(document)
}

// parseDocument returns no object for an empty document, the items of a List, or else the one object.
func parseDocument(document json.RawMessage) ([]*Object, error) {
	if len(document) == 0 || string(document) == "null" {
		return nil, nil
	}
	if document[0] != '{' {
		return nil, errors.New("it is not an object with apiVersion, kind and metadata")
	}
	o := &Object{}
	if err := unmarshalStrict(document, &o.Object); err != nil {
		return nil, err
	}
	if o.GetAPIVersion() == "" || o.GetKind() == "" {
		return nil, errors.New("apiVersion and kind are required")
	}
	if o.IsList() {
		return parseList(document)
	}
	return []*Object{o}, nil
}

func parseList(document json.RawMessage) ([]*Object, error) {
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal(document, &list); err != nil {
		return nil, err
	}
	var all []*Object
	for i, item := range list.Items {
		objects, err := parseDocument(item)
		if err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Decode fills a Go type from o, and refuses a field that the type lacks.
func Decode(o *Object, into any) error {
	document, err := json.Marshal(o.Object)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", Name(o), err)
	}
	if err := unmarshalStrict(document, into); err != nil {
		return fmt.Errorf("cannot read %s: %w", Name(o), err)
	}
	return nil
}

// unmarshalStrict counts unknown and duplicate fields as errors.
func unmarshalStrict(document []byte, into any) error {
	violations, err := kjson.UnmarshalStrict(document, into)
	return errors.Join(append(violations, err)...)
}

// Marshal returns the objects as a YAML stream.
func Marshal(objects ...*Object) ([]byte, error) {
	var stream []byte
	for _, o := range objects {
		document, err := yaml.Marshal(o.Object)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s: %w", Name(o), err)
		}
		stream = append(stream, "---\n"...)
		stream = append(stream, document...)
	}
	return stream, nil
}
