package coderoptions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// coderPrefix starts the names of Coder's own variables. Others, such as Terraform's, are none of our business.
const coderPrefix = "CODER_"

func (c *catalog) variableFaults(settings Settings) []fault {
	var faults []fault
	for _, variable := range settings.Variables {
		faults = append(faults, c.faultsOfVariable(variable, settings)...)
	}
	return faults
}

func (c *catalog) faultsOfVariable(variable Variable, settings Settings) []fault {
	// Coder reads names in any case.
	name := strings.ToUpper(variable.Name)
	if p, hasNumber := c.providerOf(name); p.prefix != "" && !hasNumber {
		return []fault{c.unnumbered(variable, p.prefix)}
	}

	key := withPlaceholder(name)
	if o := c.variables[key]; o != nil {
		isSkipped := variable.Value.Text == "" && c.skipsEmpty && o.value != strictBoolean
		if isSkipped {
			return nil
		}
		return o.valueFaults(variable.ValueField, printable(variable.Name), variable.Value)
	}

	if variable.Referenced {
		return nil
	}
	if !strings.HasPrefix(name, coderPrefix) {
		return c.prefixFaults(variable, settings)
	}
	if c.isReadElsewhere(key, variable) {
		return nil
	}
	f := c.unknownName(variable.Name, key, c.variableNames)
	f.field = variable.NameField
	f.cure = strings.Replace(f.cure, placeholder, cmp.Or(numberIn(name), "0"), 1)
	return []fault{f}
}

// isReadElsewhere reports whether a variable that is no option of the command has a use all the same.
func (c *catalog) isReadElsewhere(key string, variable Variable) bool {
	if _, found := slices.BinarySearch(otherVariables, key); found {
		return true
	}
	_, forOtherCommand := c.otherCommandWith(key)
	return forOtherCommand && variable.Shared && c.inOtherRelease(key) == nil
}

// prefixFaults returns a fault if a variable would be one of Coder's but for its prefix, which is missing or mistyped.
func (c *catalog) prefixFaults(variable Variable, settings Settings) []fault {
	name := strings.ToUpper(strings.ReplaceAll(variable.Name, "-", "_"))
	firstWord, rest, hasWords := strings.Cut(name, "_")
	// A single word, such as URL or VERBOSE, may be any program's.
	if !hasWords {
		return nil
	}
	meant := coderPrefix + name
	if !c.has(meant) {
		meant = coderPrefix + rest
		// The first letter keeps out other programs' prefixes, such as NODE_.
		isMistyped := strings.HasPrefix(firstWord, "C") && isSlipFor(firstWord+"_", coderPrefix)
		if !isMistyped || !c.has(meant) {
			return nil
		}
	}
	// Beside the real one, it is likely meant for another program, or is the key that the real one is taken from.
	if slices.ContainsFunc(settings.Variables, func(other Variable) bool { return other.Name == meant }) {
		return nil
	}
	return []fault{{
		field:   variable.NameField,
		setting: setting{name: variable.Name},
		outcome: ignores,
		problem: fmt.Sprintf(msgNoPrefix, printable(variable.Name), coderPrefix),
		cure:    fmt.Sprintf(cureNearest, meant),
	}}
}
