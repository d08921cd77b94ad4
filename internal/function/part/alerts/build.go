package alerts

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

const critical, warning = "critical", "warning"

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
	Summary string `json:"summary"`
	Cure    string `json:"description"`
}

// Build returns the PrometheusRule, unless it would have no rule. It takes the database's name and schedule from the
// objects that were built for that.
func Build(s Spec, database ...plan.Desired) []plan.Desired {
	if !s.on() {
		return nil
	}
	rules := slices.Concat(podRules(s), databaseRules(s, database), certificateRules(s), licenseRules(s))
	if len(rules) == 0 {
		return nil
	}
	r := &prometheusRule{
		TypeMeta: metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "PrometheusRule"},
		// The operator makes a file's name of this one and more, so it must be short.
		ObjectMeta: s.Workload.Meta(names.Service(s.Workload.Name), s.Workload.Metrics.Alerts.Labels, nil),
	}
	r.Spec.Groups = []group{{Name: s.Workload.Role.App, Rules: rules}}
	return []plan.Desired{{Key: key, Object: r}}
}

// alert returns a rule that fires once its query has had a result for a time.
func (s Spec) alert(name, severity, lasts, summary, cure, query string) rule {
	xr := s.Workload.Composite
	return rule{
		Alert: name, Expr: query, For: lasts,
		Labels: labels{severity, xr.Namespace, xr.Name}, Annotations: annotations{summary, cure},
	}
}
