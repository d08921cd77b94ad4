// Package plan is the vocabulary that the stages of the function share, and the Plan that they end in.
//
// Its files follow one pass:
//
//   - composite.go has the input: the resource that a user applied, and its spec.
//   - refusal.go has the error with which a stage refuses that spec.
//   - object.go has what the Build stage returns, a list of Desired objects. Package observed compares them with the
//     cluster, which gives the Objects of composed.go.
//   - condition.go has what the Report stage returns for each part: conditions, and the causes of those that are unmet.
//   - plan.go puts the objects and the reports together, and says whether the composite is ready.
//   - status.go turns a Plan into the composite's conditions, its events, and the verdict in its status.
package plan
