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

// An environmentConfig is Crossplane's, with its data not yet decoded.
type environmentConfig struct {
	Data runtime.RawExtension `json:"data"`
}

var environmentConfigs = k8s.NewKind[environmentConfig]("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig")

// Observe reads the cluster's rules. They are empty if it has none.
func Observe(state *observed.State) Policy {
	namespace := state.Composite.Namespace
	config := observed.GetIn(state, environmentConfigs, "", input.PolicyName)
	if config == nil || config.Data.Raw == nil {
		return Policy{namespace: namespace}
	}

	var rules input.Policy
	if err := check.Decode(config.Data.Raw, &rules); err != nil {
		return Policy{
			namespace: namespace,
			invalid:   plan.Refuse(v1alpha1.ReasonInvalidPolicy, msgInvalid, input.PolicyName, err),
			admitted:  state.Composite.Unchanged(),
		}
	}
	return Policy{namespace: namespace, rules: rules}
}
