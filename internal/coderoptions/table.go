package coderoptions

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"
)

// A Command is one of Coder's that coderplane runs.
type Command uint8

// The commands. Each is a bit, so that an option can belong to several.
const (
	Server Command = 1 << iota
	Proxy
	Provisioner
)

var commands = []Command{Server, Proxy, Provisioner}

// String names the command as a message does.
func (c Command) String() string {
	switch c {
	case Proxy:
		return "proxy"
	case Provisioner:
		return "provisioner"
	default:
		return "server"
	}
}

// A release is a version of Coder whose options the table has.
type release struct {
	version string
	// skipsEmpty is true if it takes an empty variable for one that isn't set. Otherwise it parses the empty text.
	skipsEmpty bool
}

// An option is a setting that Coder takes as a variable, as a flag, or as either.
type option struct {
	// env has the placeholder in it if the option is given once for each of several providers.
	env string
	// flag and shorthand have no dashes in front.
	flag, shorthand string
	value           valueType
	choices         []string
	// first and last are the oldest and the newest release of the table that have the option.
	first, last string
	commands    Command
}

// A table has a catalog for each release of each command, oldest first.
type table map[Command][]*catalog

// generated is made on first use, since most specs have nothing to check.
var generated = sync.OnceValue(func() table { return newTable(releases, options) })

// A catalog has the options of one command in one release.
type catalog struct {
	release

	command Command
	// table has the other commands and releases.
	table table
	// variables are by their names. flags are by theirs with the dashes, such as --verbose and -v.
	variables, flags map[string]*option
	// numbered are the prefixes after which Coder expects the number of a provider.
	numbered []string
	// variableNames and flagNames are what a message may suggest.
	variableNames, flagNames []candidate
}

func newTable(releases []release, options []option) table {
	t := table{}
	for _, command := range commands {
		for _, release := range releases {
			c := &catalog{
				release:   release,
				command:   command,
				table:     t,
				variables: map[string]*option{},
				flags:     map[string]*option{},
			}
			for i := range options {
				if options[i].belongsTo(command, release.version) {
					c.add(&options[i])
				}
			}
			t[command] = append(t[command], c)
		}
	}
	return t
}

func (o *option) belongsTo(command Command, version string) bool {
	inRelease := semver.Compare(o.first, version) <= 0 && semver.Compare(version, o.last) <= 0
	return inRelease && o.commands&command != 0
}

func (c *catalog) add(o *option) {
	if o.env != "" {
		c.variables[o.env] = o
		c.variableNames = append(c.variableNames, newCandidate(o.env))
	}
	if o.flag != "" {
		c.flags["--"+o.flag] = o
		c.flagNames = append(c.flagNames, newCandidate("--"+o.flag))
	}
	if o.shorthand != "" {
		c.flags["-"+o.shorthand] = o
	}
	if prefix, _, isNumbered := strings.Cut(o.env, placeholder); isNumbered && !slices.Contains(c.numbered, prefix) {
		c.numbered = append(c.numbered, prefix)
	}
}

// has reports whether there is a variable or a flag of some name.
func (c *catalog) has(name string) bool { return c.variables[name] != nil || c.flags[name] != nil }

// inOtherRelease returns the command's option of some name from the newest release that has one, or nil.
func (c *catalog) inOtherRelease(name string) *option {
	for _, other := range slices.Backward(c.table[c.command]) {
		if other.has(name) {
			return cmp.Or(other.variables[name], other.flags[name])
		}
	}
	return nil
}

// otherCommandWith returns a command that has a variable or a flag of some name, in any release.
func (c *catalog) otherCommandWith(name string) (Command, bool) {
	hasIt := func(other *catalog) bool { return other.has(name) }
	for _, command := range commands {
		if command != c.command && slices.ContainsFunc(c.table[command], hasIt) {
			return command, true
		}
	}
	return 0, false
}

// versions names the releases of the table.
func (c *catalog) versions() []string {
	var versions []string
	for _, other := range c.table[c.command] {
		versions = append(versions, other.version)
	}
	return versions
}

// FlagsOf returns the flags that set what a variable does in any command, with their dashes. A switch stands alone, and
// so never takes the next argument.
func FlagsOf(variable string) (flags []string, isSwitch bool) {
	for i := range options {
		if o := &options[i]; o.env == variable && o.flag != "" {
			flags = append(flags, "--"+o.flag)
			isSwitch = o.value == boolean || o.value == strictBoolean
		}
	}
	return flags, isSwitch
}
