package annotation

import (
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Text is the key of a string.
type Text[T ~string] string

// Read returns an object's value.
func (k Text[T]) Read(object metav1.Object) T { return T(object.GetAnnotations()[string(k)]) }

// With returns the annotation that stores a value, or none for "".
func (k Text[T]) With(value T) map[string]string {
	if value == "" {
		return nil
	}
	return map[string]string{string(k): string(value)}
}

// A Flag is the key of a boolean.
type Flag string

// Read returns an object's value.
func (k Flag) Read(object metav1.Object) bool { return object.GetAnnotations()[string(k)] != "" }

// With returns the annotation that stores true, or none for false.
func (k Flag) With(value bool) map[string]string {
	if !value {
		return nil
	}
	return map[string]string{string(k): "true"}
}

// A Count is the key of a number.
type Count string

// Read returns an object's value, or 0.
func (k Count) Read(object metav1.Object) int {
	count, _ := strconv.Atoi(object.GetAnnotations()[string(k)]) // What is no number reads as 0.
	return count
}

// With returns the annotation that stores a value, or none for 0.
func (k Count) With(value int) map[string]string {
	if value <= 0 {
		return nil
	}
	return map[string]string{string(k): strconv.Itoa(value)}
}

// A JSON is the key of a struct.
type JSON[T any] string

// Read returns an object's value, or nil if it has none that can be decoded.
func (k JSON[T]) Read(object metav1.Object) *T {
	var value *T
	if json.Unmarshal([]byte(object.GetAnnotations()[string(k)]), &value) != nil {
		return nil
	}
	return value
}

// With returns the annotation that stores a value, or none for nil.
func (k JSON[T]) With(value *T) map[string]string {
	if value == nil {
		return nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil
	}
	return map[string]string{string(k): string(text)}
}
