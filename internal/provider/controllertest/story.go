package controllertest

import "testing"

// A Story is a test that takes a resource through several states.
type Story struct {
	Reason string
	Run    func(e *Env)
}

// Run runs each story against each version of Coder, in an Env of its own.
func Run(t *testing.T, newEnv func(testing.TB) *Env, stories map[string]Story) {
	for name, s := range stories {
		for _, version := range versions {
			t.Run(name+"/"+version, func(t *testing.T) {
				t.Log(s.Reason)
				s.Run(newEnv(t).withVersion(version))
			})
		}
	}
}
