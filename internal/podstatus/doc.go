// Package podstatus says why a pod doesn't run. The function's conditions, its trials of a new pod and of a database
// edit, and the command's status all go by it, so they agree.
//
//   - pod.go has Judge, which turns a pod's status into findings.
//   - deployment.go reads what only a Deployment's status can tell: that its pods are refused, or overdue.
//   - room.go tells whether a pod that found no room beside an old one would find it in that one's place.
//   - quote.go makes a finding's message fit to show: one line, with no secret.
package podstatus
