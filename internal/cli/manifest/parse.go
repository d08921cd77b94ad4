package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
)

// Parse returns the objects in a stream as kubectl reads them, except that it refuses duplicate keys, and what is past
// a limit. A List stands for its items.
func Parse(content []byte) ([]*Object, error) { return new(Budget).Parse(content) }

// Parse is [Parse] for one of an input's several files.
func (b *Budget) Parse(content []byte) ([]*Object, error) {
	content, err := ToUTF8(content)
	if err != nil {
		return nil, err
	}
	if json.Valid(content) {
		return b.parseJSON(content)
	}
	if err := b.CheckYAML(content); err != nil {
		return nil, addHint(err, content)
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

// parseJSON can measure its document after decoding it, since JSON has no aliases.
func (b *Budget) parseJSON(content []byte) ([]*Object, error) {
	if err := checkPunctuation(content); err != nil {
		return nil, err
	}
	var document any
	if err := unmarshalStrict(content, &document); err != nil {
		return nil, err
	}
	if err := b.spend(sizeOf(document)); err != nil {
		return nil, err
	}
	return objectsIn(document)
}

// ToUTF8 decodes text that starts with a byte order mark, as files from Windows often do. Other text is unchanged.
func ToUTF8(content []byte) ([]byte, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// CheckYAML must come before the parser of kubectl and Helm, which expands aliases without bounds. It also finds bad
// syntax and duplicate keys, with line numbers that count from the top of the file. That parser silently drops the
// first of two equal keys, and counts lines from the top of each document.
func (b *Budget) CheckYAML(content []byte) error {
	if err := checkPunctuation(content); err != nil {
		return err
	}
	checker := yamlChecker{anchored: map[*yamlv3.Node]size{}}
	decoder := yamlv3.NewDecoder(bytes.NewReader(content))
	for {
		var document yamlv3.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && isPastParserDepth(err):
			return fmt.Errorf(msgTooDeep, ErrPastLimit, maxDepth)
		case err != nil:
			return err
		}

		expanded, err := checker.check(&document)
		if err != nil {
			return err
		}
		if err := b.spend(expanded); err != nil {
			return fmt.Errorf("line %d: %w", document.Line, err)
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
	if errors.Is(err, ErrPastLimit) {
		return err
	}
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
	var text json.RawMessage
	if err := decoder.Decode(&text); err != nil || len(text) == 0 {
		return nil, err
	}
	var document any
	if err := unmarshalStrict(text, &document); err != nil {
		return nil, err
	}
	return objectsIn(document)
}

// objectsIn returns no object for an empty document, the items of a List, or else the one object.
func objectsIn(document any) ([]*Object, error) {
	if document == nil {
		return nil, nil
	}
	fields, isMap := document.(Fields)
	if !isMap {
		return nil, errors.New("it is not an object with apiVersion, kind and metadata")
	}
	o := &Object{Object: fields}
	if o.GetAPIVersion() == "" || o.GetKind() == "" {
		return nil, errors.New("apiVersion and kind are required")
	}
	items, isList := fields["items"].([]any)
	if !isList {
		return []*Object{o}, nil
	}

	var all []*Object
	for i, item := range items {
		objects, err := objectsIn(item)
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
		// Kubernetes' own encoder ends in this one, after a detour through JSON that only Go structs need.
		document, err := yamlv2.Marshal(o.Object)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s: %w", Name(o), err)
		}
		stream = append(stream, "---\n"...)
		stream = append(stream, document...)
	}
	return stream, nil
}
