package provisioner

const (
	msgStoring  = "Waiting for the key to be stored in Secret %q."
	msgTags     = "Coder refuses tags together with a key, which has its own: use spec.tags"
	msgOneCoder = "set exactly one of controlPlaneRef and coderURL"
)
