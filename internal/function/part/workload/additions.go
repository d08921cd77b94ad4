package workload

import (
	"fmt"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/env"
)

// Additions are what a kind and the other parts put in the pod template.
type Additions struct {
	Image       string
	Env         []env.Var
	Annotations map[string]string
	// Container has the ports and the probes of the Coder container.
	Container corev1.Container
	// Secrets are mounted in the Coder container.
	Secrets []Mount
	// DatabaseSecret is one that CloudNativePG is sure to make, so the pods don't wait for it.
	DatabaseSecret env.Use
	// NoAPIAccess withholds the ServiceAccount's token from the pods.
	NoAPIAccess bool
	// RestartFor names the variables that restart the pods even if only an upgrade of coderplane has changed them: those
	// that decide who gets in, and addresses, which come from outside the spec. See migrate.go.
	RestartFor []string
}

// A Mount puts a Secret, or one key of it, in the Coder container.
type Mount struct {
	// Purpose starts the volume's name.
	Purpose string
	Secret  string
	// Key is empty if the whole Secret is mounted as a folder.
	Key  string
	Path string
}

// Listen opens a named port, and sets the variable that has Coder listen on it. If the user sets that variable, the
// port follows. It returns the port's number.
func (a *Additions) Listen(user env.User, name, variable string, defaultPort int32) int32 {
	// Go serves IPv6 on this address too.
	a.Env = append(a.Env, env.Default(variable, fmt.Sprintf("0.0.0.0:%d", defaultPort)))

	address, _ := user.Given(variable)
	port := portOf(address.Text, defaultPort)
	opened := corev1.ContainerPort{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}
	a.Container.Ports = append(a.Container.Ports, opened)
	return port
}

// portOf returns the port of an address such as ":8080", or the fallback if it names none.
func portOf(address string, fallback int32) int32 {
	_, text, _ := net.SplitHostPort(address) // After an error the text is empty, and so no number.
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return fallback
	}
	return int32(port)
}
