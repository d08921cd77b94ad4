package rehearsal

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// These are for a database of the user's, of which neither the version nor the size is known.
const (
	// defaultImage is the default of CloudNativePG. pg_dump reads no server that is newer than itself.
	defaultImage = "ghcr.io/cloudnative-pg/postgresql:18.7-system-trixie"
	defaultSize  = "10Gi"
)

const (
	fieldImage = "spec.rollout.rehearsal.imageName"
	fieldSize  = "spec.rollout.rehearsal.size"
)

// A Spec has the user's settings for all rehearsals of a server.
type Spec struct {
	v1alpha1.Rehearsal

	Workload workload.Spec
}

// A Rehearsal describes one run of a pod on a copy.
type Rehearsal struct {
	// ID tells it from any other. It ends the keys of its objects, which start with KeyPrefix.
	ID, KeyPrefix string
	// Name is that of its objects.
	Name string

	// Template is the server's pod template to try, and Server selects the pods that serve.
	Template corev1.PodTemplateSpec
	Server   *metav1.LabelSelector

	Original Original
	// Empty starts Coder on an empty database, rather than on a copy of the Original.
	Empty bool
	// Token is the operator's, which Coder must accept on the copy. It is nil if there is none.
	Token *v1alpha1.SecretKeyRef
	// NeedsUser fails the rehearsal if the copy has no user.
	NeedsUser bool

	// Begun is true once the Deployment exists. Its objects then stay as they are, since any edit would begin anew.
	Begun bool
	// AssignsUsers is true if the cluster gives each pod its user and group IDs, and refuses others.
	AssignsUsers bool
}

// An Original is the database that is copied.
type Original struct {
	// Secret names the credentials that CloudNativePG has made for a Cluster. It is empty for any other database.
	Secret string
	// Variables are libpq's for a database that is no Cluster. They hold its password.
	Variables map[string]string

	// The rest is known only of a Cluster.
	Image              string
	PullSecrets        []corev1.LocalObjectReference
	Size, StorageClass string
}

// Validate checks what the schema can't.
func Validate(checker *check.Checker, rollout *v1alpha1.Rollout) {
	if rollout == nil || rollout.Rehearsal == nil {
		return
	}
	checker.Image(fieldImage, rollout.Rehearsal.ImageName, "ghcr.io/cloudnative-pg/postgresql")
	checker.Resources("spec.rollout.rehearsal.resources", rollout.Rehearsal.Resources)
}

// Breach returns the first way in which the user's own settings break the policy, if they do.
func (s Spec) Breach(limits policy.Policy) error { return breach(limits, s.ImageName, s.Size) }

// Forbidden returns why the policy lets a rehearsal not begin, if it doesn't. That can only be for one of our defaults,
// which must not refuse the spec of a control plane that merely runs. What a Cluster has already needs no check.
func (s Spec) Forbidden(limits policy.Policy, rehearsal Rehearsal) error {
	var image, size string
	if s.ImageName == "" && rehearsal.Original.Image == "" {
		image = defaultImage
	}
	if s.Size == "" && rehearsal.Original.Size == "" && !rehearsal.Empty {
		size = defaultSize
	}
	return breach(limits, image, size)
}

func breach(limits policy.Policy, image, size string) error {
	if image != "" {
		if err := limits.Image(fieldImage, image); err != nil {
			return err
		}
	}
	if size != "" {
		return limits.Storage(fieldSize, quantity(size))
	}
	return nil
}

// CopiesData reports whether the user wants a new version to be tried on their data.
func (s Spec) CopiesData() bool { return ptr.Deref(s.CopyData, true) }

func (s Spec) image(original Original) string {
	return cmp.Or(s.ImageName, original.Image, defaultImage)
}

func (s Spec) size(original Original) string { return cmp.Or(s.Size, original.Size, defaultSize) }

// quantity parses a size that a schema has checked, be it ours or CloudNativePG's.
func quantity(size string) resource.Quantity {
	parsed, _ := resource.ParseQuantity(size)
	return parsed
}

func deploymentKey(prefix, id string) string { return prefix + id }

func secretKey(prefix, id string) string { return prefix + "original-" + id }
