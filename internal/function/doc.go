// Package function is the front door of the composition function. It is the only package of the function that sees
// protobuf, and the only one that the command may import.
//
// Crossplane calls RunFunction, in function.go. A call goes through the other files in this order:
//
//   - request.go reads the composite and its composed resources, for package compose to make a plan of.
//   - requirements.go asks Crossplane for the other objects that were looked up on the way, and reads its answers.
//   - response.go writes the plan as desired resources, a status, conditions and events.
//   - ttl.go says when Crossplane is to ask again.
//
// convert.go turns protobuf's structs into Go types and back. command.go has what the command asks of the function
// beside RunFunction.
package function
