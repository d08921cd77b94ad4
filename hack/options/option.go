package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strings"
)

// An option is one of a command in one release.
type option struct {
	env, flag, shorthand string
	// valueType is the name of a type in internal/coderoptions.
	valueType string
	// choices are those of an enumeration, with commas between them.
	choices string
	// forProxies is true of an option of the server that a proxy has too.
	forProxies bool
}

// valueTypes has our name for each type of serpent, the library that parses Coder's options.
var valueTypes = map[string]string{
	"String":                         "text",
	"YAMLConfigPath":                 "text",
	"Bool":                           "boolean",
	"Int64":                          "integer",
	"Duration":                       "duration",
	"URL":                            "address",
	"HostPort":                       "hostPort",
	"Regexp":                         "pattern",
	"StringArray":                    "list",
	"Enum":                           "choice",
	"Struct[map[string]string]":      "mapOfTexts",
	"Struct[map[string][]string]":    "mapOfLists",
	"Struct[map[string][]uuid.UUID]": "mapOfIDs",
	"Struct[[]LinkConfig]":           "listOfMaps",
	"Struct[[]ExternalAuthConfig]":   "listOfMaps",
}

// optionsOf returns the options that some functions declare.
func (s *scope) optionsOf(functions ...string) ([]option, error) {
	var options []option
	for _, name := range functions {
		function, err := s.enter(name)
		if err != nil {
			return nil, err
		}
		for _, literal := range all[*ast.CompositeLit](function) {
			// A literal in a list doesn't name its type, so an option is known by its fields.
			fields := fieldsOf(literal)
			if fields["Value"] == nil || (fields["Flag"] == nil && fields["Env"] == nil) {
				continue
			}
			option, err := s.readOption(fields)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			options = append(options, option)
		}
	}
	return options, nil
}

func (s *scope) readOption(fields map[string]ast.Expr) (option, error) {
	env, envErr := s.text(fields["Env"])
	flag, flagErr := s.text(fields["Flag"])
	shorthand, shorthandErr := s.text(fields["FlagShorthand"])
	serpentType, choices, valueErr := s.readValue(fields["Value"])
	if err := errors.Join(envErr, flagErr, shorthandErr, valueErr); err != nil {
		return option{}, err
	}
	valueType, known := valueTypes[strings.TrimPrefix(serpentType, "serpent.")]
	if !known {
		return option{}, fmt.Errorf("--%s has the type %s: add it to valueTypes, and give it a check", flag, serpentType)
	}
	annotations := fields["Annotations"]
	return option{
		env:        env,
		flag:       flag,
		shorthand:  shorthand,
		valueType:  valueType,
		choices:    strings.Join(choices, ","),
		forProxies: annotations != nil && mentions(annotations, "annotationExternalProxies"),
	}, nil
}

// readValue returns the type of an option's value, and its choices if it is an enumeration.
func (s *scope) readValue(value ast.Expr) (serpentType string, choices []string, err error) {
	switch e := value.(type) {
	case *ast.UnaryExpr:
		if declared := s.typeOf(e.X); declared != nil {
			return types.ExprString(declared), nil, nil
		}
	case *ast.CallExpr:
		switch called := types.ExprString(e.Fun); called {
		case "serpent.Validate":
			// What such an option asks beyond its type is code, which no table can hold.
			return s.readValue(e.Args[0])
		case "serpent.EnumOf":
			choices, err := s.readChoices(e)
			return "serpent.Enum", choices, err
		default:
			return strings.TrimSuffix(called, "Of"), nil, nil
		}
	}
	return "", nil, fmt.Errorf("cannot tell the type of %s", types.ExprString(value))
}

func (s *scope) readChoices(enumOf *ast.CallExpr) ([]string, error) {
	expressions := enumOf.Args[1:]
	if enumOf.Ellipsis.IsValid() {
		name := types.ExprString(expressions[0])
		list, isList := s.values[name].(*ast.CompositeLit)
		if !isList {
			return nil, fmt.Errorf("cannot find the choices %s", name)
		}
		expressions = list.Elts
	}
	var choices []string
	for _, expression := range expressions {
		choice, err := s.text(expression)
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// numberedOptions returns the variables that the server reads for each of several providers, outside its options. The
// function that reads them takes a prefix from its callers, and has a case for each key that may follow the number.
func (s *scope) numberedOptions(reader string) ([]option, error) {
	var options []option
	for _, prefix := range s.prefixesGivenTo(reader) {
		for _, clause := range all[*ast.CaseClause](s.functions[reader]) {
			valueType := "text"
			if mentions(clause, "ParseBool") {
				valueType = "strictBoolean"
			}
			for _, expression := range clause.List {
				// The cases that are no strings belong to another switch.
				if key, err := s.text(expression); err == nil {
					options = append(options, option{env: prefix + "<N>_" + key, valueType: valueType})
				}
			}
		}
	}
	if len(options) == 0 {
		return nil, fmt.Errorf("cannot find the variables that %s reads", reader)
	}
	return options, nil
}

func (s *scope) prefixesGivenTo(reader string) []string {
	var prefixes []string
	for _, function := range s.functions {
		for _, call := range all[*ast.CallExpr](function) {
			if types.ExprString(call.Fun) != reader {
				continue
			}
			for _, argument := range call.Args {
				if text, err := s.text(argument); err == nil && strings.HasPrefix(text, "CODER_") {
					prefixes = append(prefixes, text)
				}
			}
		}
	}
	return prefixes
}
