package check

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// These bounds tell a slip of the unit, which is a factor of a thousand, from an unusual choice.
var (
	// fewestBytes is the least memory with which a runtime starts a container.
	fewestBytes = resource.MustParse("6Mi")
	muchMemory  = resource.MustParse("200Gi")
	littleCPU   = resource.MustParse("10m")
	manyCores   = resource.MustParse("100")
	// tooManyCores is more than a node has.
	tooManyCores = resource.MustParse("2000")
)

// Resources reviews the names and the units of a container's resources.
func (r *Review) Resources(field string, resources *corev1.ResourceRequirements) {
	if resources == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
		r.amount(field+".limits."+string(name), name, resources.Limits[name], true)
	}
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		request := resources.Requests[name]
		path := field + ".requests." + string(name)
		r.amount(path, name, request, false)

		if cannotOvercommit(name) && !request.Equal(resources.Limits[name]) {
			r.Fault(path, "Kubernetes demands a limit of the same amount for this resource: add that")
		}
	}
}

// cannotOvercommit reports whether a resource is a device, such as nvidia.com/gpu, or huge pages.
func cannotOvercommit(name corev1.ResourceName) bool {
	isExtended := strings.Contains(string(name), "/") && !strings.Contains(string(name), "kubernetes.io/")
	return isExtended || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func (r *Review) amount(field string, name corev1.ResourceName, amount resource.Quantity, isLimit bool) {
	switch {
	case amount.Sign() < 0:
		r.Fault(field, "is negative: remove the minus sign")
	case name == corev1.ResourceCPU:
		r.cores(field, amount, isLimit)
	case name == corev1.ResourceMemory && amount.Cmp(muchMemory) >= 0:
		r.Doubt(field, "%s is more than most nodes have: check its unit, as in 512Mi or 4Gi", amount.String())
	case name == corev1.ResourceMemory, name == corev1.ResourceEphemeralStorage:
		// A pod runs with a request that is too low, but not under such a limit.
		r.bytes(field, amount, isLimit && name == corev1.ResourceMemory)
	case !strings.Contains(string(name), "/") && !cannotOvercommit(name):
		r.Fault(field, "is no resource of a container: use cpu, memory, ephemeral-storage, or one such as nvidia.com/gpu")
	}
}

func (r *Review) cores(field string, amount resource.Quantity, isLimit bool) {
	const message = "%s counts whole cores: for a part of one write thousandths, such as 500m"
	switch {
	case !isLimit && amount.Cmp(tooManyCores) >= 0:
		r.Fault(field, message, amount.String())
	case amount.Cmp(manyCores) >= 0:
		r.Doubt(field, message, amount.String())
	case isLimit && !amount.IsZero() && amount.Cmp(littleCPU) < 0:
		r.Doubt(field, "%s counts thousandths of a core, too few to start with: for whole cores drop the m", amount.String())
	}
}

// bytes reviews an amount of memory or of disk. Zero stands for no bound.
func (r *Review) bytes(field string, amount resource.Quantity, stopsThePod bool) {
	if amount.IsZero() || amount.Cmp(fewestBytes) >= 0 {
		return
	}
	note := r.Doubt
	if stopsThePod {
		note = r.Fault
	}
	note(field, "%s is next to nothing, since a bare number counts bytes and m thousandths of one: "+
		"write a size such as 512Mi or 4Gi", amount.String())
}
