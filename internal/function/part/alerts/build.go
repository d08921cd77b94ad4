package alerts

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

const key = plan.KeyPrefix + "alerts"

// The severities.
const (
	critical = "critical"
	warning  = "warning"
)

// An alert fires once its query has had a result for some time.
type alert struct {
	name     string
	severity string
	query    string
	// after is that time.
	after string
	// summary says what is wrong, and cure what to do about it.
	summary string
	cure    string
}

// A prometheusRule has the fields of the Prometheus operator's kind that are set here.
type prometheusRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Groups []group `json:"groups"`
	} `json:"spec"`
}

type group struct {
	Name  string `json:"name"`
	Rules []rule `json:"rules"`
}

type rule struct {
	Alert       string      `json:"alert"`
	Expr        string      `json:"expr"`
	For         string      `json:"for"`
	Labels      labels      `json:"labels"`
	Annotations annotations `json:"annotations"`
}

type labels struct {
	Severity  string `json:"severity"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type annotations struct {
	Summary     string `json:"summary"`
	Description string `json:"description"`
}

// Build returns the PrometheusRule, unless it would have no alert. It takes the database's name and schedule from the
// objects that were built for that.
func Build(spec Spec, database ...plan.Desired) []plan.Desired {
	if !spec.enabled() {
		return nil
	}
	all := slices.Concat(podAlerts(spec), databaseAlerts(spec, database), certificateAlerts(spec), licenseAlerts(spec))
	if len(all) == 0 {
		return nil
	}
	rules := make([]rule, len(all))
	for i, each := range all {
		rules[i] = each.ruleFor(spec.Workload.Composite)
	}

	// The operator puts this name in that of a file, so it must be short.
	name := names.Service(spec.Workload.Name)
	object := &prometheusRule{
		TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "PrometheusRule"},
		ObjectMeta: spec.Workload.Meta(name, spec.Workload.Metrics.Alerts.Labels, nil),
	}
	object.Spec.Groups = []group{{Name: spec.Workload.Role.App, Rules: rules}}
	return []plan.Desired{{Key: key, Object: object}}
}

// ruleFor returns the alert in Prometheus' terms, with labels that say which composite it is about.
func (a alert) ruleFor(composite plan.Composite) rule {
	return rule{
		Alert:       a.name,
		Expr:        a.query,
		For:         a.after,
		Labels:      labels{Severity: a.severity, Namespace: composite.Namespace, Name: composite.Name},
		Annotations: annotations{Summary: a.summary, Description: a.cure},
	}
}
