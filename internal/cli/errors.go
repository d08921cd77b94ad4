package cli

import (
	"errors"
	"strconv"
)

// ErrNoCluster says that no kubeconfig names a cluster.
var ErrNoCluster = errors.New("cannot find a cluster: pass --kubeconfig, or choose a context with kubectl")

// An ExitCode ends the command with that code. The results have said why, so it prints nothing.
type ExitCode int

func (c ExitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }
