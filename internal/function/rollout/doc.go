// Package rollout says what becomes of a Deployment when several rules constrain it.
//
// # How an edit reaches the pods
//
// The function runs again whenever something changes, and keeps no state of its own. In each such pass, a kind takes
// the Deployment through these calls, as decideRollout of compose/controlplane shows:
//
//  1. The rules run. A rule is a small function of the spec and the facts, and returns constraints. A [Constraint] is
//     an [Effect], such as KeepPods, and its cause, such as "Waiting for Secret x".
//  2. workload.Propose finds the pod template that the spec asks for, and what the constraints allow.
//  3. successor.Decide, for a control plane only, keeps the old pods for longer if they are to stop before the new ones
//     start: until the new pod has been tried, the database is backed up, and running builds have ended.
//  4. workload.Decide settles the Deployment, and workload.Build writes it. Kubernetes then replaces the pods.
//
// Steps 2 and 4 call [Resolve], which is the only place that says which constraint wins. With no constraint, an edit is
// a rolling update: the old pod serves until the new one is ready.
//
// # Add a rule
//
// Pick the effect, and write a function that returns it for a cause. This one would hold back every edit of the pods
// while a fact is true:
//
//	// New pods would start against a database that is being moved.
//	func keepPodsDuringMove(_ Spec, facts *Facts) []rollout.Constraint {
//		return rollout.KeepPods.If(facts.moving, v1alpha1.ReasonWaiting, msgMoving)
//	}
//
// Add it to the rules of the kind or the part that knows the fact: compose/controlplane and part/database each have a
// list named rules, a proxy and a provisioner gather their constraints in decide.go, and part/workload/rules.go has
// those of every kind. Then give the table test beside it a row where the rule applies, and one where it doesn't.
//
// The builders follow the [Rollout], and the condition WorkloadReady shows the cause. A rule is asked again in each
// pass, so it is lifted by no longer returning its constraint. Its message must say what to do, and stay the same
// between passes, since each change is a write. A new reason goes in apis/platform/v1alpha1/conditions.go and in
// docs/start/troubleshooting.md, and the key of an annotation that users set goes in annotations.go beside the former.
//
// A rule makes Ready false for as long as it applies, whether or not there is an edit. That is right for a fault, such
// as a Secret without which no pod could start again. To delay only an edit, and leave an unedited server Ready, add a
// step to the package successor, which sees the proposed template.
//
// constraint.go has what a rule returns, and resolve.go what the constraints come to.
package rollout
