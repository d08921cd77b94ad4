package cli

import (
	"io"
	"time"
)

// An Env is the flags that every subcommand takes, and the standard streams.
type Env struct {
	Namespace  string `help:"Namespace to work in, and that of a manifest which names none." placeholder:"NAME" short:"n"`
	Context    string `help:"Context of the kubeconfig to use." placeholder:"NAME"`
	Kubeconfig string `help:"Kubeconfig to use, in place of KUBECONFIG and ~/.kube/config." placeholder:"FILE" predictor:"file"`

	In io.Reader `kong:"-"`
	// Out takes results, and Err progress and warnings.
	Out io.Writer `kong:"-"`
	Err io.Writer `kong:"-"`

	// RequestTimeout is how long one request to the cluster may take. Zero stands for a minute.
	RequestTimeout time.Duration `kong:"-"`
}
