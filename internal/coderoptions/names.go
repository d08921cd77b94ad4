package coderoptions

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// maxNameLength is well above that of any name in the table.
const maxNameLength = 100

var plainName = regexp.MustCompile(`^[\w.-]+$`)

// printable returns a user's name for a message, in which it must be short and stay text.
func printable(name string) string {
	if len(name) <= maxNameLength && plainName.MatchString(name) {
		return name
	}
	return strconv.QuoteToASCII(name[:min(len(name), maxNameLength)])
}

// unknownName describes a variable or a flag that the catalog lacks. key is its name as the table would have it.
func (c *catalog) unknownName(name, key string, candidates []candidate) fault {
	f := fault{setting: setting{name: name}}
	name = printable(name)

	if o := c.inOtherRelease(key); o != nil {
		if semver.Compare(o.last, c.version) < 0 {
			f.problem = fmt.Sprintf(msgDropped, name, o.last)
			f.cure = cureDropped
		} else {
			f.problem = fmt.Sprintf(msgAdded, name, c.version)
			f.cure = fmt.Sprintf(cureAdded, o.first)
		}
		return f
	}
	if command, found := c.otherCommandWith(key); found {
		f.problem = fmt.Sprintf(msgOtherCommand, name, command, c.command)
		f.cure = fmt.Sprintf(cureMove, command)
		return f
	}

	meant, likeness := nearest(key, candidates)
	f.problem = fmt.Sprintf(msgUnknown, name, c.command, strings.Join(c.versions(), " or "))
	f.mayBeNew = !isSlipFor(key, meant)
	f.cure = cureRemove
	if likeness >= worthNaming {
		f.cure = fmt.Sprintf(cureNearest, meant)
	}
	if strings.HasPrefix(key, "-") {
		f.cure += cureAsVariable
	}
	return f
}
