package template

import (
	"strings"

	"github.com/coder/coder/v2/codersdk"
)

// reaperPrefix begins the error of a job that Coder's job reaper has ended.
const reaperPrefix = "Coder: Build has been detected as"

// interrupted reports whether a job was ended by the reaper, or by a provisioner that shut down. Neither says anything
// about the template.
func interrupted(job codersdk.ProvisionerJob) bool {
	return strings.HasPrefix(job.Error, reaperPrefix) || strings.Contains(job.Error, "provisioner daemon was shutdown")
}

// hung reports whether the reaper ended a job because its provisioner died while running it.
func hung(job codersdk.ProvisionerJob) bool {
	return strings.HasPrefix(job.Error, reaperPrefix+" hung")
}

// noneAvailable reports whether Coder says that no running provisioner has a job's tags.
func noneAvailable(matched *codersdk.MatchedProvisioners) bool {
	return matched != nil && matched.Available == 0
}
