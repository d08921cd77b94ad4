// Package annotation holds all that the function remembers between passes. Each value is an annotation of the object
// that it concerns, so it lives as long as that does. Users' clusters hold these keys and values, so none may change.
//
// Each constant is a key whose type says what it stores. The Observe stage calls its Read, and a builder its With:
//
//	facts.StoredImage = annotation.LastImage.Read(deployment)
//	annotations := annotation.LastImage.With(decision.LastImage)
//
// key.go has those types. The keys are in deployment.go, database.go and database_edits.go, and the rest in
// annotation.go. The annotations that users set are in apis/platform.
package annotation
