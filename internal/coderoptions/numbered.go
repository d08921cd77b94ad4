package coderoptions

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The server reads external auth and AI providers outside its options, from variables such as CODER_EXTERNAL_AUTH_0_ID.
// It does so only after it has migrated its database, so no preflight finds their faults.

// placeholder stands for a provider's number in the table.
const placeholder = "<N>"

var providerNumber = regexp.MustCompile(`_(\d{1,9})_`)

// numberIn returns the first word of a name that is a number and has more words after it, or "".
func numberIn(name string) string {
	if match := providerNumber.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// withPlaceholder returns a variable's name as the table would have it.
func withPlaceholder(name string) string {
	if number := numberIn(name); number != "" {
		return strings.Replace(name, "_"+number+"_", "_"+placeholder+"_", 1)
	}
	return name
}

// A provider is one of those whose variables have the same prefix.
type provider struct {
	prefix string
	number int
}

// providerOf returns the provider that a variable belongs to. Its prefix is empty if there is none.
func (c *catalog) providerOf(name string) (p provider, hasNumber bool) {
	name = strings.ToUpper(name)
	for _, prefix := range c.numbered {
		if rest, found := strings.CutPrefix(name, prefix); found {
			digits, _, hasKey := strings.Cut(rest, "_")
			number, err := strconv.Atoi(digits)
			return provider{prefix: prefix, number: number}, hasKey && err == nil
		}
	}
	return provider{}, false
}

// unnumbered describes a variable that starts like a provider's, but has no number.
func (c *catalog) unnumbered(variable Variable, prefix string) fault {
	name := strings.ToUpper(variable.Name)
	f := fault{field: variable.NameField, setting: setting{name: variable.Name}, outcome: exits}

	// Coder has an option whose variable it takes for a provider's too. Its flag works.
	if o := c.variables[name]; o != nil {
		f.problem = fmt.Sprintf(msgTakenForOne, name)
		f.cure = fmt.Sprintf(cureAsFlag, o.flag)
		return f
	}
	var ofProviders []candidate
	for _, candidate := range c.variableNames {
		if strings.HasPrefix(candidate.name, prefix+placeholder) {
			ofProviders = append(ofProviders, candidate)
		}
	}
	withNumber := prefix + placeholder + "_" + strings.TrimPrefix(name, prefix)
	example, _ := nearest(withNumber, ofProviders)
	f.problem = fmt.Sprintf(msgNoNumber, printable(variable.Name), prefix)
	f.cure = fmt.Sprintf(cureNumber, strings.Replace(example, placeholder, "0", 1))
	f.mayBeNew = !isSlipFor(withNumber, example)
	return f
}

// gapFaults returns a fault for each provider whose number doesn't follow another's.
func (c *catalog) gapFaults(settings Settings) []fault {
	if settings.Incomplete {
		return nil
	}
	exists := map[provider]bool{}
	for _, name := range settings.OtherNames {
		if p, hasNumber := c.providerOf(name); hasNumber {
			exists[p] = true
		}
	}
	for _, variable := range settings.Variables {
		if p, hasNumber := c.providerOf(variable.Name); hasNumber {
			exists[p] = true
		}
	}

	var faults []fault
	reported := map[provider]bool{}
	for _, variable := range settings.Variables {
		p, hasNumber := c.providerOf(variable.Name)
		previous := provider{prefix: p.prefix, number: p.number - 1}
		if !hasNumber || p.number == 0 || exists[previous] || reported[p] {
			continue
		}
		reported[p] = true
		faults = append(faults, fault{
			field:   variable.NameField,
			setting: setting{name: p.prefix + strconv.Itoa(p.number)},
			outcome: exits,
			problem: fmt.Sprintf(msgNumberMissed, printable(variable.Name), p.number, previous.number),
			cure:    cureNoGaps,
		})
	}
	return faults
}
