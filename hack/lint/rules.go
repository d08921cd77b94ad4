//go:build ruleguard

// Package lint holds the rules of style that no stock linter has. golangci-lint loads them through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// assignmentInHeader refuses `if d.Paused = f.New; d.Paused {`, since a reader takes a header for a question,
// and misses that it changes something. Declaring a variable there is fine, and so is `if err = f(); err != nil`.
func assignmentInHeader(m dsl.Matcher) {
	m.Match(`$*_ = $*_`, `$_ += $_`, `$_ -= $_`, `$_ |= $_`, `$_++`, `$_--`).
		Where((m["$$"].Node.Parent().Is("IfStmt") || m["$$"].Node.Parent().Is("SwitchStmt")) &&
			!m["$$"].Text.Matches(`^(_, )*err = `)).
		Report(`assign in a statement of its own, before the if or the switch`)
}
