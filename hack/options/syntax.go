package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strconv"
	"strings"
)

// A scope has the declarations that some code sees: those of a package, and maybe those of one function.
type scope struct {
	// root is the folder of Coder's module.
	root string
	// functions have a method under its receiver's type, as in RootCmd.Command.
	functions map[string]*ast.FuncDecl
	// values are what constants and variables start as.
	values map[string]ast.Expr
	// types has the definition of each type, and the declared type of each variable.
	types map[string]ast.Expr
}

// parsePackage reads a folder of Coder's module.
func parsePackage(root, folder string) (*scope, error) {
	paths, err := filepath.Glob(filepath.Join(root, folder, "*.go"))
	if err != nil {
		return nil, err
	}
	s := &scope{
		root:      root,
		functions: map[string]*ast.FuncDecl{},
		values:    map[string]ast.Expr{},
		types:     map[string]ast.Expr{},
	}
	for _, path := range paths {
		// Coder's image holds the full build, in which the files for the slim one play no part.
		if strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, "_slim.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
				s.functions[nameOf(function)] = function
			} else {
				s.declare(declaration)
			}
		}
	}
	return s, nil
}

func nameOf(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return function.Name.Name
	}
	receiver := types.ExprString(function.Recv.List[0].Type)
	return strings.TrimPrefix(receiver, "*") + "." + function.Name.Name
}

// declare adds the types, constants and variables in some code.
func (s *scope) declare(code ast.Node) {
	for _, spec := range all[*ast.TypeSpec](code) {
		s.types[spec.Name.Name] = spec.Type
	}
	for _, spec := range all[*ast.ValueSpec](code) {
		for i, name := range spec.Names {
			s.types[name.Name] = spec.Type
			if i < len(spec.Values) {
				s.values[name.Name] = spec.Values[i]
			}
		}
	}
}

// enter adds what a function declares, and returns the function.
func (s *scope) enter(name string) (*ast.FuncDecl, error) {
	function := s.functions[name]
	if function == nil {
		return nil, fmt.Errorf("cannot find the function %s", name)
	}
	s.declare(function)
	if function.Recv != nil {
		receiver := function.Recv.List[0]
		for _, name := range receiver.Names {
			s.types[name.Name] = receiver.Type
		}
	}
	for _, assignment := range all[*ast.AssignStmt](function) {
		name, isName := assignment.Lhs[0].(*ast.Ident)
		if isName && assignment.Tok == token.DEFINE {
			s.values[name.Name] = assignment.Rhs[0]
		}
	}
	return function, nil
}

// text returns the string that an expression comes to. No expression is the empty string.
func (s *scope) text(expression ast.Expr) (string, error) {
	switch e := expression.(type) {
	case nil:
		return "", nil
	case *ast.BasicLit:
		return strconv.Unquote(e.Value)
	case *ast.Ident:
		if value := s.values[e.Name]; value != nil {
			return s.text(value)
		}
	case *ast.CallExpr:
		if types.ExprString(e.Fun) == "string" {
			return s.text(e.Args[0])
		}
	case *ast.SelectorExpr:
		// The only constants that the options take from another package are in one below cli.
		other, err := parsePackage(s.root, filepath.Join("cli", types.ExprString(e.X)))
		if err != nil {
			return "", err
		}
		return other.text(e.Sel)
	}
	return "", fmt.Errorf("cannot tell what string %s is", types.ExprString(expression))
}

// typeOf returns the declared type of a variable or of one of its fields, or nil.
func (s *scope) typeOf(expression ast.Expr) ast.Expr {
	selector, isField := expression.(*ast.SelectorExpr)
	if !isField {
		return s.types[types.ExprString(expression)]
	}
	owner := strings.TrimPrefix(types.ExprString(s.typeOf(selector.X)), "*")
	structure, isStruct := s.types[owner].(*ast.StructType)
	if !isStruct {
		return nil
	}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			if name.Name == selector.Sel.Name {
				return field.Type
			}
		}
	}
	return nil
}

// all returns the nodes of one type in some code, in their order.
func all[T ast.Node](code ast.Node) []T {
	var found []T
	for node := range ast.Preorder(code) {
		if typed, ok := node.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// fieldsOf returns the named fields of a literal. It returns none for any other expression.
func fieldsOf(expression ast.Expr) map[string]ast.Expr {
	literal, isLiteral := expression.(*ast.CompositeLit)
	if !isLiteral {
		return nil
	}
	fields := map[string]ast.Expr{}
	for _, element := range literal.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			fields[types.ExprString(pair.Key)] = pair.Value
		}
	}
	return fields
}

// mentions reports whether some code has a name in it.
func mentions(code ast.Node, name string) bool {
	for _, identifier := range all[*ast.Ident](code) {
		if identifier.Name == name {
			return true
		}
	}
	return false
}
