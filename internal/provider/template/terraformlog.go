package template

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/coder/v2/codersdk"
)

var (
	// The plan is read from the log, since Coder has timings only for a build that succeeded.
	plannedLoss = regexp.MustCompile(`^(\S.*): Plan to (?:delete|replace)$`)
	planSummary = regexp.MustCompile(`^Plan: .*?(\d+) to destroy`)
)

// showsPlan reports whether a log names as many losses as Terraform counted. Coder drops lines that it fails to store.
func showsPlan(log []codersdk.ProvisionerJobLog) bool {
	named, counted := 0, -1
	for _, line := range log {
		if m := planSummary.FindStringSubmatch(line.Output); m != nil {
			counted, _ = strconv.Atoi(m[1])
		} else if plannedLoss.MatchString(line.Output) {
			named++
		}
	}
	return counted >= 0 && named >= counted
}

// destroyed lists what a build of a stopped workspace planned to delete or replace, and that may hold data. All that
// such a workspace has is what survives a stop.
func destroyed(log []codersdk.ProvisionerJobLog, allowed []string) (addresses []string) {
	for _, line := range log {
		match := plannedLoss.FindStringSubmatch(line.Output)
		if match == nil {
			continue
		}
		address := match[1]
		isAllowed := slices.ContainsFunc(allowed, func(entry string) bool { return covers(entry, address) })
		if mayHoldData(address) && !isAllowed {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// covers reports whether an entry of allowReplace names an address itself, or the resource or module that it is in.
func covers(entry, address string) bool {
	rest, ok := strings.CutPrefix(address, strings.TrimSpace(entry))
	return ok && (rest == "" || rest[0] == '[' || rest[0] == '.')
}
