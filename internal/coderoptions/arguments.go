package coderoptions

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// subcommandWords are what people copy from a whole command line.
var subcommandWords = []string{"coder", "server", "wsproxy", "workspace-proxy", "provisioner", "provisionerd", "start"}

// argumentFaults reads a command line as Coder does, but goes on after a fault.
func (c *catalog) argumentFaults(arguments []Argument) []fault {
	var faults []fault
	for len(arguments) > 0 {
		first := arguments[0]
		name, _, _ := strings.Cut(first.Written, "=")
		// A name that comes from a variable may be a secret, and without the name the rest can't be read.
		if strings.Contains(name, "$(") {
			return faults
		}
		// Whatever follows two dashes alone is no flag.
		if first.Written == "--" {
			for _, argument := range arguments[1:] {
				faults = append(faults, c.stray(argument))
			}
			return faults
		}

		found, read := c.readArgument(arguments)
		if isFlag(first) && c.flags["-"+name] != nil {
			found = []fault{lacksDash(first, name, len(found) > 0)}
		}
		faults = append(faults, found...)
		arguments = arguments[read:]
	}
	return faults
}

// readArgument returns the faults of the first argument, and how many it has read: two if the next is its value.
func (c *catalog) readArgument(arguments []Argument) (faults []fault, read int) {
	first := arguments[0]
	if !isFlag(first) {
		return []fault{c.stray(first)}, 1
	}
	name, value, hasValue := c.splitFlag(first)
	o := c.flags[name]
	// What follows a flag is likely meant as its value, so one mistake makes one fault.
	valueFollows := !hasValue && len(arguments) > 1 && !isFlag(arguments[1])

	switch {
	case o == nil && valueFollows:
		return []fault{c.unknownFlag(first, name)}, 2
	case o == nil:
		return []fault{c.unknownFlag(first, name)}, 1
	case hasValue:
		return o.valueFaults(first.Field, name, value), 1
	case o.value == boolean && valueFollows && isBoolean(arguments[1].Written):
		f := c.stray(arguments[1])
		f.problem = fmt.Sprintf(msgAfterSwitch, name)
		f.cure = fmt.Sprintf(cureSwitch, name)
		return []fault{f}, 2
	case o.value == boolean:
		return nil, 1
	case len(arguments) == 1:
		return []fault{lacksValue(first, name, msgNoValue, exits)}, 1
	}

	next := arguments[1]
	faults = o.valueFaults(next.Field, name, next.Value)
	nextName, _, _ := strings.Cut(next.Written, "=")
	if len(faults) == 0 && c.flags[nextName] != nil {
		faults = []fault{lacksValue(first, name, msgTakesFlag, misreads)}
	}
	return faults, 2
}

func isFlag(argument Argument) bool { return len(argument.Written) > 1 && argument.Written[0] == '-' }

func isBoolean(text string) bool { return succeeds(strconv.ParseBool)(text) }

// splitFlag parts a flag's name, with its dashes, from the value that the same argument gives.
func (c *catalog) splitFlag(argument Argument) (name string, value Value, hasValue bool) {
	name, _, hasValue = strings.Cut(argument.Written, "=")
	value = argument.Value
	_, value.Text, _ = strings.Cut(value.Text, "=")

	// Several shorthands can share a dash, as in -vl. The first that is no switch takes the rest for its value.
	for i := 1; i < len(name); i++ {
		shorthand := "-" + name[i:i+1]
		o := c.flags[shorthand]
		switch {
		case o == nil:
			return name, value, hasValue
		case i == len(name)-1:
			return shorthand, value, hasValue
		case o.value != boolean:
			value.Text = argument.Value.Text[i+1:]
			return shorthand, value, true
		}
	}
	return name, value, hasValue
}

// lacksDash describes a flag with one dash. Coder reads that as shorthands, which works out by chance for some.
func lacksDash(argument Argument, name string, isRejected bool) fault {
	f := fault{
		field:   argument.Field,
		setting: setting{name: name},
		outcome: misreads,
		problem: fmt.Sprintf(msgOneDash, name),
		cure:    fmt.Sprintf(cureTwoDashes, name),
	}
	if isRejected {
		f.outcome = exits
	}
	return f
}

// stray describes an argument that is no flag. It isn't quoted, since it may be a secret that has lost its flag.
func (c *catalog) stray(argument Argument) fault {
	f := fault{
		field:   argument.Field,
		setting: setting{value: argument.Written},
		outcome: exits,
		problem: msgStray,
		cure:    cureStray,
	}
	// Only the provisioner doesn't count its arguments.
	if c.command == Provisioner {
		f.outcome = ignores
	}
	if slices.Contains(subcommandWords, argument.Written) {
		f.cure = cureSubcommand
	}
	return f
}

func lacksValue(argument Argument, name, problem string, outcome outcome) fault {
	return fault{
		field:   argument.Field,
		setting: setting{name: name},
		outcome: outcome,
		problem: fmt.Sprintf(problem, name),
		cure:    fmt.Sprintf(cureValue, name),
	}
}

func (c *catalog) unknownFlag(argument Argument, name string) fault {
	f := fault{setting: setting{name: name}}
	// What follows a space is likely the value, which no message quotes.
	if word := strings.Fields(name)[0]; word != name {
		f.problem = fmt.Sprintf(msgJoined, printable(word))
		f.cure = fmt.Sprintf(cureValue, printable(word))
	} else {
		f = c.unknownName(name, name, c.flagNames)
	}
	f.field = argument.Field
	f.outcome = exits
	return f
}
