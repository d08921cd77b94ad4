// Package exposure makes a server or a proxy reachable: its Service, its routes, its certificates, and the one public
// address that follows from them.
//
// A kind calls Observe, Decide, Build and Report, in that order. No stage changes what an earlier one has returned.
//
//   - spec.go has the Spec, and the keys and names of the objects.
//   - observe.go finds the Service and the routes, and observe_certificates.go the certificates.
//   - decide.go puts the Decision together from the address (decide_address.go), the certificates for that address
//     (decide_certificates.go), the Service's ports (decide_ports.go), and what the pods need of these (decide_pod.go).
//   - build*.go make one kind of object each, and see no facts.
//   - report.go sets the conditions, whose wording is in messages.go.
//   - withdrawal.go takes access away at once, even while a kind holds the rest of an edit.
//
// The kind decides whether Coder may be reached from outside at all, and says so with a Gate.
package exposure
