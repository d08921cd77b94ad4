package database

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/check"
)

const fieldParameter = "spec.database.parameters."

func reviewParameters(review *check.Review, spec Spec) {
	if len(spec.Parameters) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Parameters)) {
		if meant := meantParameter(name); meant != "" {
			review.Doubt(fieldParameter+name, "PostgreSQL doesn't start with a name that it doesn't know: write %s", meant)
		}
		reviewUnit(review, name, spec.Parameters[name])
	}
	reviewSharedBuffers(review, spec)
	reviewLogSize(review, spec)

	if level, isSet := spec.Parameters["wal_level"]; isSet && level != "replica" && level != "logical" {
		review.Fault(fieldParameter+"wal_level", "CloudNativePG archives the log, and so needs replica or logical")
	}
	hints := strings.ToLower(spec.Parameters["wal_log_hints"])
	hintsOff := slices.Contains([]string{"off", "false", "no", "0"}, hints)
	if hintsOff && ptr.Deref(spec.Instances, 1) > 1 {
		review.Fault(fieldParameter+"wal_log_hints", "CloudNativePG needs it on for standbys: remove it")
	}
}

var (
	// sizeName and timeName match the parameters that take a unit, or no more than a number.
	sizeName = regexp.MustCompile(`_(mem|buffers|size)$`)
	timeName = regexp.MustCompile(`_(timeout|delay|naptime)$|^log_min_duration_`)
	// withUnit splits a value into its number and its unit.
	withUnit = regexp.MustCompile(`^\s*(-?[\d.]+)\s*([A-Za-z%]*)\s*$`)
)

// reviewUnit catches a unit that PostgreSQL doesn't start with. It minds their case, and has none of Kubernetes'.
func reviewUnit(review *check.Review, name, value string) {
	// An extension may read its parameters in any way.
	takesNumber := sizeName.MatchString(name) || timeName.MatchString(name) || name == "max_connections"
	if !takesNumber || strings.Contains(name, ".") {
		return
	}
	parts := withUnit.FindStringSubmatch(value)
	if parts == nil {
		// PostgreSQL has rarer ways to write a number, such as 1e3.
		review.Doubt(fieldParameter+name, "%.32q is no plain number: write one, with its unit if it has any", value)
		return
	}

	unit := parts[2]
	switch {
	case unit == "":
	case sizeName.MatchString(name) && bytesPerUnit[unit] == 0:
		review.Fault(fieldParameter+name, "PostgreSQL has no unit %.16q: use kB, MB, GB or TB", unit)
	case timeName.MatchString(name) && !slices.Contains([]string{"us", "ms", "s", "min", "h", "d"}, unit):
		review.Fault(fieldParameter+name, "PostgreSQL has no unit %.16q: use ms, s, min, h or d", unit)
	case name == "max_connections":
		review.Fault(fieldParameter+name, "takes no unit: write a whole number")
	}
}

var bytesPerUnit = map[string]float64{"B": 1, "kB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}

// sizeOf reads a size as CloudNativePG's webhook does, to which a bare number counts megabytes. It is 0 for any other
// text.
func sizeOf(value string) float64 {
	parts := withUnit.FindStringSubmatch(value)
	if parts == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(parts[1], 64)
	return number * bytesPerUnit[cmp.Or(parts[2], "MB")]
}

func exceeds(size float64, room resource.Quantity) bool {
	return !room.IsZero() && size > room.AsApproximateFloat64()
}

func reviewSharedBuffers(review *check.Review, spec Spec) {
	const field = fieldParameter + "shared_buffers"
	resources := ptr.Deref(spec.Resources, corev1.ResourceRequirements{})
	for name := range resources.Limits {
		// The buffers may then lie in those, and take none of the memory.
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			return
		}
	}

	size := sizeOf(spec.Parameters["shared_buffers"])
	hasNoUnit := strings.Trim(spec.Parameters["shared_buffers"], "0123456789") == ""
	switch {
	case exceeds(size, *resources.Requests.Memory()) && hasNoUnit:
		review.Fault(field, "has no unit, so CloudNativePG counts megabytes and refuses it: write a size such as 256MB")
	case exceeds(size, *resources.Requests.Memory()):
		review.Fault(field, "is above the memory request of %s, which CloudNativePG refuses: "+
			"lower it, to a size such as 128MB, or raise spec.database.resources", resources.Requests.Memory())
	case exceeds(size, *resources.Limits.Memory()):
		review.Doubt(field, "is above the memory limit of %s, so PostgreSQL is killed once it uses them: "+
			"lower it, or raise spec.database.resources", resources.Limits.Memory())
	}
}

// reviewLogSize holds the bounds of the write-ahead log to each other, and to the log's own volume.
func reviewLogSize(review *check.Review, spec Spec) {
	least := cmp.Or(spec.Parameters["min_wal_size"], "80MB")
	most := cmp.Or(spec.Parameters["max_wal_size"], "1GB")
	if sizeOf(most) > 0 && sizeOf(least) >= sizeOf(most) {
		review.Fault("spec.database.parameters",
			"min_wal_size is %.32s, and must be below max_wal_size, which is %.32s: change one of the two", least, most)
	}

	if spec.WALStorage == nil || spec.WALStorage.Size == "" {
		return
	}
	volume := quantity(spec.WALStorage.Size)
	for _, name := range []string{"min_wal_size", "max_wal_size"} {
		if sizeOf(spec.Parameters[name]) >= volume.AsApproximateFloat64() {
			review.Fault(fieldParameter+name, "would fill the log's volume: lower it, or raise %s", fieldWALSize)
		}
	}
}
