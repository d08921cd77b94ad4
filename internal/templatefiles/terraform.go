package templatefiles

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// The parser takes some hundred bytes for each token, and recurses without a limit. A full stack can't be recovered.
const (
	MaxTokens    = 200_000
	maxNesting   = 100
	maxOperators = 4000
)

var errTooComplex = errors.New("cannot parse so complex a file")

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

func isTerraform(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf")
}

// terraformFiles lists a module's files in the order in which they are loaded: overrides last.
func terraformFiles(files Files, dir string) []string {
	var primary, overrides []string
	for name := range files {
		base := path.Base(name)
		if path.Dir(name) != dir || !isTerraform(name) || strings.HasPrefix(base, ".") {
			continue
		}
		stem := strings.TrimSuffix(strings.TrimSuffix(base, ".json"), ".tf")
		if stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, name)
		} else {
			primary = append(primary, name)
		}
	}
	slices.Sort(primary)
	slices.Sort(overrides)
	return append(primary, overrides...)
}

// parse returns a file's body, which is empty if there is an error. The error is errTooComplex, or the first fault.
func parse(name string, data []byte) (hcl.Body, error) {
	if countTokens(data) > MaxTokens || (!isJSON(name) && tooDeep(data)) {
		return hcl.EmptyBody(), errTooComplex
	}
	var file *hcl.File
	var diagnostics hcl.Diagnostics
	if isJSON(name) {
		// This refuses deep nesting, which HCL's own parser of JSON would follow.
		if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
			return hcl.EmptyBody(), fmt.Errorf("%s: %w", name, err)
		}
		file, diagnostics = hcljson.Parse(data, name)
	} else {
		file, diagnostics = hclsyntax.ParseConfig(data, name, hcl.InitialPos)
	}
	if diagnostics.HasErrors() {
		// The faults after the first mostly follow from it.
		return hcl.EmptyBody(), diagnostics.Errs()[0]
	}
	return file.Body, nil
}

// countTokens counts words and signs, without the memory that the lexer takes.
func countTokens(data []byte) int {
	count := 0
	inWord := false
	for _, c := range data {
		letter := c < unicode.MaxASCII && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
		if c != ' ' && (!letter || !inWord) {
			count++
		}
		inWord = letter
	}
	return count
}

// tooDeep reports whether parsing a file could recurse too far, through brackets or through chains of operators.
func tooDeep(data []byte) bool {
	tokens, _ := hclsyntax.LexConfig(data, "", hcl.InitialPos)
	nesting := 0
	operators := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			nesting++
		case hclsyntax.TokenTemplateControl:
			nesting++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			nesting = max(nesting-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenQuestion:
			operators++
		}
		if nesting > maxNesting || operators > maxOperators {
			return true
		}
	}
	return false
}

// An attribute is one argument of a block with one label. Its expression is nil if the block lacks it.
type attribute struct {
	label string
	expr  hcl.Expression
}

// attributes returns an argument of each block of a type, in the file's order.
func attributes(body hcl.Body, blockType, name string) []attribute {
	content, _, _ := body.PartialContent(&hcl.BodySchema{
		Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: []string{"name"}}},
	})
	var found []attribute
	for _, block := range content.Blocks {
		inner, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
		a := attribute{label: block.Labels[0]}
		if argument := inner.Attributes[name]; argument != nil {
			a.expr = argument.Expr
		}
		found = append(found, a)
	}
	return found
}

// constant evaluates an expression that needs no context, unless it is null or could be costly.
func constant(expr hcl.Expression) (cty.Value, bool) {
	if expr == nil {
		return cty.NilVal, false
	}
	if native, ok := expr.(hclsyntax.Expression); ok && costly(native) {
		return cty.NilVal, false
	}
	value, diagnostics := expr.Value(nil)
	return value, !diagnostics.HasErrors() && value.IsWhollyKnown() && !value.IsNull()
}

// costly finds the expressions that can make gigabytes of a few bytes: loops, and numbers such as 1e999999999.
func costly(expr hclsyntax.Expression) bool {
	const maxExponent = 1024
	var hasLoop, hasHugeNumber, hasArithmetic, hasText bool
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.ForExpr:
			hasLoop = true
		case *hclsyntax.BinaryOpExpr:
			hasArithmetic = true
		case *hclsyntax.UnaryOpExpr:
			// A sign before a literal is just a negative number.
			_, isLiteral := n.Val.(*hclsyntax.LiteralValueExpr)
			hasArithmetic = hasArithmetic || !isLiteral
		case *hclsyntax.LiteralValueExpr:
			hasText = hasText || n.Val.Type() == cty.String
			if n.Val.Type() == cty.Number {
				exponent := n.Val.AsBigFloat().MantExp(nil)
				hasHugeNumber = hasHugeNumber || max(exponent, -exponent) > maxExponent
			}
		}
		return nil
	})
	// Arithmetic turns text into a number, which may be a huge one.
	return hasLoop || hasHugeNumber || (hasArithmetic && hasText)
}
