package check

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// A Placement holds the fields that say where pods run, be they Coder's or the database's.
type Placement struct {
	NodeSelector map[string]string
	Tolerations  []corev1.Toleration
	Affinity     *corev1.Affinity
	Spread       []corev1.TopologySpreadConstraint
}

// Placement reviews those fields below a parent, by the rules that the API server has for a pod.
func (r *Review) Placement(parent string, placement Placement) {
	for _, key := range slices.Sorted(maps.Keys(placement.NodeSelector)) {
		r.labelKey(parent+".nodeSelector", key)
		r.labelValue(parent+".nodeSelector", placement.NodeSelector[key])
	}
	for i, toleration := range placement.Tolerations {
		r.toleration(Item(parent+".tolerations", i), toleration)
	}
	if placement.Affinity != nil {
		r.affinity(parent+".affinity", placement.Affinity)
	}
	for i, constraint := range placement.Spread {
		r.spread(Item(parent+".topologySpreadConstraints", i), constraint, placement.Spread[:i])
	}
}

func (r *Review) labelKey(path, key string) {
	if len(content.IsLabelKey(key)) > 0 {
		r.Fault(path, "%.64q is not the key of a label: use one such as kubernetes.io/hostname", key)
	}
}

func (r *Review) labelValue(path, value string) {
	if len(content.IsLabelValue(value)) > 0 {
		r.Fault(path, "%.64q is not the value of a label: use at most 63 letters, digits, -, _ or dots", value)
	}
}

func (r *Review) labelSelector(path string, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	// Kubernetes would go through these in no fixed order, and a message must stay the same between passes.
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		r.labelKey(path+".matchLabels", key)
		r.labelValue(path+".matchLabels", selector.MatchLabels[key])
	}
	expressions := &metav1.LabelSelector{MatchExpressions: selector.MatchExpressions}
	// Not every selector of a pod is held to the form of a label's value.
	options := metavalidation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: true}
	r.invalid(metavalidation.ValidateLabelSelector(expressions, options, field.NewPath(path)))
}

func (r *Review) toleration(path string, toleration corev1.Toleration) {
	if toleration.Key != "" {
		r.labelKey(path+".key", toleration.Key)
	}
	r.labelValue(path+".value", toleration.Value)
	oneOf(r, path+".operator", toleration.Operator,
		"", corev1.TolerationOpEqual, corev1.TolerationOpExists, corev1.TolerationOpLt, corev1.TolerationOpGt)
	oneOf(r, path+".effect", toleration.Effect,
		"", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)

	anyValue := toleration.Operator == corev1.TolerationOpExists
	if anyValue && toleration.Value != "" {
		r.Fault(path, "the operator Exists takes no value: remove that, or use Equal")
	}
	if !anyValue && toleration.Key == "" {
		r.Fault(path, "has no key: give one, or use the operator Exists to tolerate every taint")
	}
	if toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute {
		r.Fault(path, "tolerationSeconds is only for the effect NoExecute: remove it, or set that")
	}
}

func (r *Review) spread(
	path string, spread corev1.TopologySpreadConstraint, earlier []corev1.TopologySpreadConstraint,
) {
	if spread.MaxSkew < 1 {
		r.Fault(path+".maxSkew", "must be 1 or more")
	}
	if spread.TopologyKey == "" {
		r.Fault(path+".topologyKey", "is empty: name a label of the nodes, such as topology.kubernetes.io/zone")
	}
	oneOf(r, path+".whenUnsatisfiable", spread.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
	if spread.MinDomains != nil && spread.WhenUnsatisfiable == corev1.ScheduleAnyway {
		r.Fault(path+".minDomains", "is only for whenUnsatisfiable DoNotSchedule: remove it, or set that")
	}
	r.labelSelector(path+".labelSelector", spread.LabelSelector)

	isSame := func(other corev1.TopologySpreadConstraint) bool {
		return other.TopologyKey == spread.TopologyKey && other.WhenUnsatisfiable == spread.WhenUnsatisfiable
	}
	if slices.ContainsFunc(earlier, isSame) {
		r.Fault(path, "repeats the topologyKey and whenUnsatisfiable of an earlier entry: remove one of the two")
	}
}

const (
	required  = ".requiredDuringSchedulingIgnoredDuringExecution"
	preferred = ".preferredDuringSchedulingIgnoredDuringExecution"
)

func (r *Review) affinity(path string, affinity *corev1.Affinity) {
	if nodes := affinity.NodeAffinity; nodes != nil {
		r.nodeAffinity(path+".nodeAffinity", nodes)
	}
	if pods := affinity.PodAffinity; pods != nil {
		r.podAffinity(path+".podAffinity", *pods)
	}
	if pods := affinity.PodAntiAffinity; pods != nil {
		r.podAffinity(path+".podAntiAffinity", corev1.PodAffinity(*pods))
	}
}

// nodeAffinity has the scheduler's own parser read the terms.
func (r *Review) nodeAffinity(path string, affinity *corev1.NodeAffinity) {
	if selector := affinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		if len(selector.NodeSelectorTerms) == 0 {
			r.Fault(path+required, "has no nodeSelectorTerms: add one, or remove this")
		}
		if _, err := nodeaffinity.NewNodeSelector(selector); err != nil {
			r.Fault(path+required, "%.400s", err)
		}
	}

	terms := affinity.PreferredDuringSchedulingIgnoredDuringExecution
	if _, err := nodeaffinity.NewPreferredSchedulingTerms(terms); err != nil {
		r.Fault(path+preferred, "%.400s", err)
	}
	for i, term := range terms {
		r.weight(Item(path+preferred, i), term.Weight)
	}
}

func (r *Review) podAffinity(path string, affinity corev1.PodAffinity) {
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		r.podTerm(Item(path+required, i), term)
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		item := Item(path+preferred, i)
		r.weight(item, term.Weight)
		r.podTerm(item+".podAffinityTerm", term.PodAffinityTerm)
	}
}

func (r *Review) podTerm(path string, term corev1.PodAffinityTerm) {
	r.labelKey(path+".topologyKey", term.TopologyKey)
	r.labelSelector(path+".labelSelector", term.LabelSelector)
	r.labelSelector(path+".namespaceSelector", term.NamespaceSelector)
}

func (r *Review) weight(path string, weight int32) {
	if weight < 1 || weight > 100 {
		r.Fault(path+".weight", "must be from 1 to 100")
	}
}
