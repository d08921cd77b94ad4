package provisioner

import (
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// validate holds the spec to its schema, and then to what no schema can say.
func validate(in *input) error {
	spec := &in.Spec
	return validation.Validate(in, func(checker *check.Checker) {
		workload.Validate(checker, &spec.Workload)
		rbac.Validate(checker, spec.RBAC)
	})
}
