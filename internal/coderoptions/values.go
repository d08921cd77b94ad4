package coderoptions

import (
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/xhit/go-str2duration/v2"
	"go.yaml.in/yaml/v3"
)

// maxChecked bounds the work of a pass. A longer value is left to Coder.
const maxChecked = 64 << 10

// A valueType says which texts an option takes.
type valueType int

const (
	text valueType = iota
	boolean
	// strictBoolean is a boolean that can't be empty in any release.
	strictBoolean
	integer
	duration
	address
	hostPort
	pattern
	list
	choice
	mapOfTexts
	mapOfLists
	mapOfIDs
	listOfMaps
)

// A syntax is that of a type. Each is parsed by the library that Coder uses for it, so that the two agree on odd cases.
type syntax struct {
	name, cure string
	parses     func(string) bool
}

var syntaxes = map[valueType]syntax{
	text:          {parses: isText},
	boolean:       {"a boolean", "write true or false", emptyOr(succeeds(strconv.ParseBool))},
	strictBoolean: {"a boolean", "write true or false", succeeds(strconv.ParseBool)},
	integer:       {"a whole number", "write digits only, such as 512", isInteger},
	duration:      {"a duration", "write a number and its unit, such as 90s, 30m, 12h or 7d", isDuration},
	address:       {"a URL", "write one such as https://example.com, with any % as %25", succeeds(url.Parse)},
	hostPort:      {"a host and a port", "write both, such as 0.0.0.0:8080", isHostPort},
	pattern:       {"a regular expression", "write one in Go's syntax, such as ^team-.*", succeeds(regexp.Compile)},
	list:          {"a list", "write the items with only commas between them, such as a,b", emptyOr(listOf(isText))},
	mapOfTexts:    {"a map of texts", `write JSON such as {"a": "b"}`, isYAML[map[string]string]},
	mapOfLists:    {"a map of lists", `write JSON such as {"a": ["b"]}`, isYAML[map[string][]string]},
	mapOfIDs:      {"a map of lists of IDs", `write JSON such as {"a": ["UUID"]}`, isYAML[map[string][]uuid.UUID]},
	listOfMaps:    {"a list of objects", `write JSON such as [{"a": "b"}]`, isYAML[[]struct{}]},
}

// innerSyntaxes are those of the variables whose options take any list, and whose items Coder parses as it starts.
var innerSyntaxes = map[string]syntax{
	"CODER_PROXY_TRUSTED_ORIGINS": {
		"a list of ranges", "write one address as 192.0.2.1/32, and only commas between the items", emptyOr(listOf(isRange)),
	},
	"CODER_EXTERNAL_TOKEN_ENCRYPTION_KEYS": {
		"a list of keys of 32 bytes in base64", "make each with `openssl rand -base64 32`", emptyOr(listOf(isEncryptionKey)),
	},
}

func (o *option) syntax() syntax {
	if inner, found := innerSyntaxes[o.env]; found {
		return inner
	}
	if o.value != choice {
		return syntaxes[o.value]
	}
	isChoice := func(text string) bool {
		return slices.ContainsFunc(o.choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	}
	return syntax{"one of its choices", "write " + strings.Join(o.choices, " or "), isChoice}
}

// valueFaults returns a fault if an option can't parse a value. name is the variable or the flag that gives it.
func (o *option) valueFaults(field, name string, value Value) []fault {
	if value.Unknown || len(value.Text) > maxChecked {
		return nil
	}
	syntax := o.syntax()
	if syntax.parses(value.Text) {
		return nil
	}

	f := fault{
		field:   field,
		setting: setting{name: name, value: value.Text},
		outcome: exits,
		problem: fmt.Sprintf(msgBadValue, name, syntax.name),
		cure:    syntax.cure,
	}
	switch {
	case value.Text == "":
		f.problem = fmt.Sprintf(msgEmptyValue, name, syntax.name)
		f.cure = fmt.Sprintf(cureEmpty, syntax.cure)
	case syntax.parses(strings.TrimSpace(value.Text)):
		f.cure = cureSpace
	}
	return []fault{f}
}

// succeeds turns a parser into a test. Its error is of no use, since that would quote the value.
func succeeds[T any](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)
		return err == nil
	}
}

func emptyOr(parses func(string) bool) func(string) bool {
	return func(text string) bool { return text == "" || parses(text) }
}

func isText(string) bool { return true }

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

func isDuration(text string) bool {
	return succeeds(str2duration.ParseDuration)(text) || succeeds(time.ParseDuration)(text)
}

func isHostPort(text string) bool {
	_, _, err := net.SplitHostPort(text)
	return err == nil
}

func listOf(isItem func(string) bool) func(string) bool {
	return func(text string) bool {
		items, err := csv.NewReader(strings.NewReader(text)).Read()
		return err == nil && !slices.ContainsFunc(items, func(item string) bool { return !isItem(item) })
	}
}

func isRange(text string) bool {
	_, _, err := net.ParseCIDR(text)
	return err == nil
}

func isEncryptionKey(text string) bool {
	const keyBytes = 32
	key, err := base64.StdEncoding.DecodeString(text)
	return err == nil && len(key) == keyBytes
}

func isYAML[T any](text string) bool { return yaml.Unmarshal([]byte(text), new(T)) == nil }
