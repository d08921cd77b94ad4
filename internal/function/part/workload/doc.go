// Package workload composes the Deployment of a server, a proxy or a provisioner, and what goes with it: its
// ServiceAccount, its PodDisruptionBudget, and a Service and a ServiceMonitor for metrics. The package rollout says
// how the rules of other parts come to bear on it, and how to add one.
//
// A kind calls these, in this order:
//
//  1. [Observe] reads the Deployment, its pods and the Secrets that they use into [Facts].
//  2. [Propose] builds the pod template that the spec asks for, and names the [Step]: whether that template is in the
//     cluster already, or is to replace the one that is.
//  3. [Decide] takes the [Proposal], and a [Guard] with which a control plane keeps the old pods for longer. If a rule
//     freezes everything, the kind calls [Freeze] in place of these two.
//  4. [Build] turns the [Decision] into objects.
//  5. [Report] sets the condition WorkloadReady.
//
// # An edit, pass by pass
//
// A user changes a variable. The wanted template then has another hash than the one in the cluster, so the step is
// [StepNewTemplate]. If a rule says KeepPods, Build writes the old template again, and WorkloadReady gives the rule's
// cause. Otherwise it writes the new one, and Kubernetes starts a new pod beside the old.
//
// From the next pass on the step is [StepCurrent], and there is nothing to decide. WorkloadReady says RollingOut, or
// quotes the new pod's error, until only pods of the new template are left and one is ready. The facts then say
// Serving. If the image has changed, one more write has the Deployment remember it, and then WorkloadReady is true.
//
// A template holds a hash of the Secrets that its pods read, so a change of their content is an edit like any other.
// An upgrade of coderplane is none, even if it builds another template: see migrate.go.
//
// # Files
//
//   - spec.go has the three roles, and additions.go what a kind and the other parts put in the pod.
//   - facts.go has the facts, which observe*.go fill.
//   - rules.go has the rules of every workload. A new one goes in ownConstraints, with a row in TestDecide.
//   - decide_proposal.go is Propose, decide_template.go finds the wanted template, and decide.go is Decide.
//   - decide_settings.go says what follows from a variable or an argument that Coder would ignore or reject.
//   - build_*.go each build one object. A new field of the pod goes in build_pod.go.
//   - report.go says what the workload waits for, and report_pods.go why its pods fail. messages.go has the wording.
package workload
