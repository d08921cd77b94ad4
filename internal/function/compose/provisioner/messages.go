package provisioner

const (
	msgStoring      = "Waiting for the key to be stored in Secret %q."
	msgDisconnected = "Waiting for a pod to connect to Coder. If this lasts, its log says why it can't."
	msgTags         = "Coder refuses tags together with a key, which has its own: use spec.tags"
)
