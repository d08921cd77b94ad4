package template

import (
	"regexp"
	"slices"
	"strings"
)

// statelessTypes are types of Terraform resources that are made again in full from the template, so that replacing one
// loses nothing. Any other type may hold data. That includes containers and machines, which have disks; namespaces and
// resource groups, which take their contents with them; keys and random values, which data may be encrypted with; and
// terraform_data and null_resource, whose provisioners can delete anything.
var statelessTypes = []string{
	"aws_ec2_instance_state",
	"aws_iam_instance_profile",
	"aws_iam_role_policy",
	"aws_iam_role_policy_attachment",
	"aws_security_group",
	"aws_security_group_rule",
	"aws_vpc_security_group_egress_rule",
	"aws_vpc_security_group_ingress_rule",
	"azurerm_network_security_group",
	"azurerm_network_security_rule",
	"docker_image",
	"docker_network",
	"docker_registry_image",
	"docker_tag",
	"envbuilder_cached_image",
	"google_compute_firewall",
	"kubernetes_cluster_role",
	"kubernetes_cluster_role_binding",
	"kubernetes_ingress",
	"kubernetes_network_policy",
	"kubernetes_role",
	"kubernetes_role_binding",
	"kubernetes_service",
	"kubernetes_service_account",
	"time_sleep",
}

// typeInAddress skips the modules that a resource is in. A module's key is quoted, and may hold any text.
var typeInAddress = regexp.MustCompile(`^(?:module\.[\w-]+(?:\[(?:\d+|"(?:\\.|[^"\\])*")\])?\.)*(\w+)\.`)

// mayHoldData reports whether something could be lost with the resource at a Terraform address.
func mayHoldData(address string) bool {
	m := typeInAddress.FindStringSubmatch(address)
	if m == nil {
		return true
	}
	// Coder's own resources only describe the workspace, and most edits replace some.
	if strings.HasPrefix(m[1], "coder_") {
		return false
	}
	// The Kubernetes provider has most types under two names.
	return !slices.Contains(statelessTypes, strings.TrimSuffix(m[1], "_v1"))
}
