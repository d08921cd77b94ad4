package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// The limits of an input. They hold for what it comes to once its aliases are expanded.
// docs/reference/command.md states them.
const (
	// MaxBytes is the most that a file may have, and the most text that an input's keys and values may have.
	MaxBytes = 32 << 20
	// maxEntries is twice what kubectl's export of that many bytes has.
	maxEntries = 2_000_000
	// maxDepth is twice that of the deepest CRDs.
	maxDepth = 100
)

// The limits of an object that is validated or converted, which takes more than linear time if it has many faults.
const (
	// maxObjectBytes is the most that an API server reads of a request.
	maxObjectBytes   = 3 << 20
	maxObjectEntries = 20_000
)

// ErrPastLimit is in the error for an input that is too large or too deep, whether or not it is valid.
var ErrPastLimit = errors.New("it is past a limit")

const (
	msgTooDeep     = "%w: it nests maps and lists more than %d deep: look for a stray bracket or indentation"
	msgTooMuchText = "%w: the input has more than %d MiB of text once aliases and variables are expanded: " +
		"shorten its values, or pass fewer objects at a time"
	msgTooManyEntries = "%w: the input has more than %d million keys, list items or commas once aliases are expanded: " +
		"shorten its lists, or pass fewer objects at a time"
	msgObjectTooLong  = "%w: it has more than %d MiB of text, which no cluster stores: shorten %s"
	msgObjectTooLarge = "%w: it has more than %d keys and list items: shorten %s"
)

// A size measures a value.
type size struct {
	// entries counts the keys of maps and the items of lists.
	entries int
	// text counts the bytes of keys and strings.
	text int
	// depth is how deeply maps and lists nest.
	depth int
}

// add counts a value that lies beside those so far.
func (s *size) add(other size) {
	s.entries += other.entries
	s.text += other.text
	s.depth = max(s.depth, other.depth)
}

func (s *size) check() error {
	switch {
	case s.depth > maxDepth:
		return fmt.Errorf(msgTooDeep, ErrPastLimit, maxDepth)
	case s.text > MaxBytes:
		return fmt.Errorf(msgTooMuchText, ErrPastLimit, MaxBytes>>20)
	case s.entries > maxEntries:
		return fmt.Errorf(msgTooManyEntries, ErrPastLimit, maxEntries/1_000_000)
	}
	return nil
}

// A Budget holds all the files of one input to the limits together. Otherwise many small files could each expand to
// the limit. Its zero value has nothing spent.
type Budget struct{ spent size }

// spend counts a size, unless that would pass a limit.
func (b *Budget) spend(more size) error {
	more.add(b.spent)
	if err := more.check(); err != nil {
		return err
	}
	b.spent = more
	return nil
}

// SpendText counts text that is added to the input after parsing, such as the value of a variable.
func (b *Budget) SpendText(text string) error { return b.spend(size{text: len(text)}) }

// CheckSize refuses fields that are too many or too long for one object.
func CheckSize(fields Fields) error {
	total := sizeOf(fields)
	switch {
	case total.text > maxObjectBytes:
		field := largestField(fields, func(s size) int { return s.text })
		return fmt.Errorf(msgObjectTooLong, ErrPastLimit, maxObjectBytes>>20, field)
	case total.entries > maxObjectEntries:
		field := largestField(fields, func(s size) int { return s.entries })
		return fmt.Errorf(msgObjectTooLarge, ErrPastLimit, maxObjectEntries, field)
	}
	return nil
}

// largestField returns the path of the field that is to blame for a size, such as spec.extraArgs. It names at most two
// keys, since those below may be the user's own text.
func largestField(fields Fields, measure func(size) int) string {
	largest := func(fields Fields) (name string) {
		most := -1
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if amount := measure(sizeOf(fields[key])); amount > most {
				name, most = key, amount
			}
		}
		return name
	}
	top := largest(fields)
	if inner := Child(fields, top); len(inner) > 0 {
		return fmt.Sprintf("%.64s.%.64s", top, largest(inner))
	}
	return fmt.Sprintf("%.64s", top)
}

// sizeOf measures a value that has been decoded.
func sizeOf(value any) size {
	var total size
	switch value := value.(type) {
	case string:
		total.text = len(value)
	case []any:
		for _, item := range value {
			total.add(sizeOf(item))
		}
		total.entries += len(value)
		total.depth++
	case Fields:
		for key, field := range value {
			total.add(sizeOf(field))
			total.text += len(key)
		}
		total.entries += len(value)
		total.depth++
	}
	return total
}

// checkPunctuation refuses content with too many entries before a parser sees it, since a parser takes a hundred times
// the memory of `a,` for each. Every entry needs a mark of the flow style or of the block style. Marks within strings
// count too, which only a parser could tell apart.
func checkPunctuation(content []byte) error {
	var flow, block int
	for i, char := range content {
		switch char {
		case ',', '[', '{':
			flow++
		case ':', '-', '?':
			// Beside ASCII's white space, YAML has line breaks that start with these two bytes.
			if i+1 < len(content) && bytes.IndexByte([]byte(" \t\r\n\xc2\xe2"), content[i+1]) >= 0 {
				block++
			}
		}
	}
	estimate := size{entries: max(flow, block)}
	return estimate.check()
}

// A yamlChecker walks the nodes of a YAML stream, each once however many aliases it has.
type yamlChecker struct {
	// anchored has the size of each node with an anchor, once all of it has been walked.
	anchored map[*yamlv3.Node]size
}

// check returns the size that a node has with its aliases expanded. It refuses a duplicate key, and stops at a limit.
func (c yamlChecker) check(node *yamlv3.Node) (size, error) {
	if node.Kind == yamlv3.AliasNode {
		target, walked := c.anchored[node.Alias]
		if !walked {
			return size{}, fmt.Errorf("line %d: the alias *%.64s is inside its own anchor", node.Line, node.Value)
		}
		return target, nil
	}

	total := size{text: len(node.Value)}
	for _, child := range node.Content {
		part, err := c.check(child)
		if err != nil {
			return size{}, err
		}
		total.add(part)
		if err := total.check(); err != nil {
			return size{}, fmt.Errorf("line %d: %w", child.Line, err)
		}
	}

	switch node.Kind {
	case yamlv3.SequenceNode:
		total.entries += len(node.Content)
		total.depth++
	case yamlv3.MappingNode:
		if err := checkKeys(node); err != nil {
			return size{}, err
		}
		total.entries += len(node.Content) / 2
		total.depth++
	}
	if node.Anchor != "" {
		c.anchored[node] = total
	}
	return total, nil
}

// checkKeys refuses a map that has a key twice. The library's own check takes quadratic time.
func checkKeys(mapping *yamlv3.Node) error {
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		line := key.Line
		if key.Kind == yamlv3.AliasNode {
			key = key.Alias
		}
		if key.Kind != yamlv3.ScalarNode {
			return fmt.Errorf("line %d: a key is a map or a list: put it in quotes, or render the template first", line)
		}
		if first, seen := lines[key.Value]; seen {
			return fmt.Errorf("line %d: mapping key %.64q already defined at line %d", line, key.Value, first)
		}
		lines[key.Value] = line
	}
	return nil
}

// isPastParserDepth reports whether the library has stopped at its own limit, which is far above ours.
func isPastParserDepth(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }
