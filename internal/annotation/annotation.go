package annotation

// These are on any composed object.
const (
	// SpecHash is the hash of the object as it was desired. If the object in the cluster has another than the one that
	// is desired now, an edit has yet to be applied, or was refused.
	SpecHash Text[string] = "coder.com/spec-hash"
	// RetainedFor names the kind and the name of the composite that may take back an object that outlived its own.
	RetainedFor Text[string] = "coder.com/retained-for"
	// Database is the database that the object was made for. Pods, initializers and the record of an external database
	// have it. On a Cluster it says which database the ServerName was chosen for.
	Database Text[DatabaseID] = "coder.com/database"
)

// Registration is on a proxy's token Secret. It has the suffix in the key of the ProxyRegistration that got the token.
const Registration Text[string] = "coder.com/registration"

// These are on a Service.
const (
	// LoadBalancerAddress is the address in use, so that a gap in the Service's status rolls no pod.
	LoadBalancerAddress Text[string] = "coder.com/load-balancer-address"
	// ExtraPorts are the numbers and protocols of the spec's extraPorts, which tells them from ports that others have
	// added.
	ExtraPorts Text[string] = "coder.com/extra-ports"
	// OpenFor is the database on which Coder may be reached from outside.
	OpenFor Text[DatabaseID] = "coder.com/open-for"
)

// Initialized says that the managed resource of an initializer has been Ready once.
const Initialized Flag = "coder.com/initialized"
