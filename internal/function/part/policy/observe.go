package policy

import (
	"k8s.io/apimachinery/pkg/runtime"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

var environmentConfigs = k8s.NewKind[struct {
	Data runtime.RawExtension `json:"data"`
}]("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig")

// Observe reads the rules.
func Observe(o *observed.State) Policy {
	p := Policy{namespace: o.Composite.Namespace}
	if config := observed.GetIn(o, environmentConfigs, "", input.PolicyName); config != nil && config.Data.Raw != nil {
		if err := check.Decode(config.Data.Raw, &p.rules); err != nil {
			p.rules, p.admitted = input.Policy{}, o.Composite.Unchanged()
			p.invalid = plan.Refuse(v1alpha1.ReasonInvalidPolicy, msgInvalid, input.PolicyName, err)
		}
	}
	return p
}
