package helm

// Of errors.
const (
	msgBadYAML       = "%w: give each key once, indent with plain spaces, and paste nothing but YAML"
	msgNotMap        = "document %d is not a map: values start with a key such as `coder:`"
	msgEncrypted     = "%s is encrypted: import the output of `sops decrypt`"
	msgNoHelmRelease = "it holds Kubernetes objects, but no Flux HelmRelease of the chart coder: " +
		"give one, or the output of `helm get values RELEASE -o yaml`"
	msgTwoReleases = "it holds %s and %s: import them one at a time"
	msgManyUnknown = "%d or more keys are unknown, such as %s: check that these are values of the chart coder"
	msgRefused     = "%s would be refused: change the value that docs/helm.md gives for this field:\n  %s"
)

// Of notes on the input.
const (
	msgDocumentsMerged = "the file's %d documents are merged, as in Helm 4. Helm 3 reads only the first: " +
		"remove the others if it made the release"
	msgNoValues   = "holds no values, so this is the chart's defaults alone: check that your export worked"
	msgUnknownKey = "not carried, since neither the chart nor Kubernetes knows this key: " +
		"check its spelling and indentation"
	msgNameOverride = "not carried, since the Deployment and the Service share a name here. The Service is kept: " +
		"set spec.image to what runs now, and delete Deployment %q once the new one is ready"
	msgExtraTemplate   = "not carried: copy the object from `helm get manifest`, and apply it yourself"
	msgProxyNotAdopted = "a proxy's objects are named %s, so the release's are not adopted and a load balancer is new: " +
		"uninstall the release, apply this, and point DNS at it"
)

// Of notes on a HelmRelease.
const (
	msgNotSubstituted = "is not substituted: apply the output through the same Kustomization, or fill it in"
	msgValuesFiles    = "not read, since they lie in the chart's source: copy their values into spec.values"
	msgPostRenderers  = "not carried: make the same changes in the spec"
	msgCommonMetadata = "not carried: use the spec's labels and annotations"
	msgKubeConfig     = "not carried: apply the output in that cluster"
	msgValuesMissing  = "its values are missing from the output, since %v: " +
		"add that object to the file, after a line of ---"
	msgSetSyntax      = "not carried, since it uses the escapes or lists of `helm --set`: set %s in spec.values"
	msgSecretInOutput = "what Secret %q holds is plain text in the output: " +
		"move credentials to a secretKeyRef before you commit it"
)

// Of notes on the address.
const (
	msgNoAccessURL = "no value gives %s, so the URL becomes that of the Ingress, the load balancer or the Service, " +
		"and never a tunnel: set spec.accessURL to choose it"
	msgAlwaysService = "not carried, since there is always a Service: " +
		"it is a ClusterIP one, and takes over any that is named %s"
	msgIngressNeedsHost = "not carried, since an Ingress needs a host here: set coder.ingress.host, and import again"
	msgHostFromURL      = "is empty, so the Ingress now answers only to the host of the access URL"
	msgWildcardSetsURL  = "now also sets %s, which turns on workspace apps at those hosts"
	msgWildcardRouted   = "is empty, but the Ingress now routes the hosts of %s too"
	msgWildcardCert     = "is empty, so the certificate in Secret %q must now cover the wildcard host too"
)

// Of notes on variables.
const (
	msgPprofLoopback = "if it sets %s, pprof now listens on loopback only: set %s to %s for the chart's address"
	msgNoProxyToken  = "no secretKeyRef gives %s: " +
		"store the token under the key %s of Secret %q, or point spec.proxySessionTokenSecretRef at it"
	msgDataInPod = "Coder keeps its data inside the pod, where nothing can adopt it. " +
		"An empty database would take its place, once you confirm that: see \"A release with no database\" in docs/helm.md"
	msgDatabaseAssumed = "is taken to hold %s. If it doesn't, %s"
	msgNoDatabase      = "has no %s, so %s"
	msgGitHubOff       = "unless it sets %s, Coder's default GitHub sign-in is turned off: " +
		"set that to true if anyone signs in that way"
)

// Of notes on the workload.
const (
	msgProxyImage = "the chart's version is unknown: set spec.image to %s at the version of your server"
	msgImageKept  = "the chart's version is unknown, so spec.image is left out and the %s image that runs is kept: " +
		"set it to upgrade"
	msgCommand = "not carried, since the command is always %s: " +
		"move any preparation to initContainers, or into your image"
	msgCommandArgs = "not carried, since they don't start with %q: put Coder's flags in spec.extraArgs"
	msgManagedBy   = "not carried, since it becomes %s"
)

// Of notes on rights.
const (
	msgNamespaceSeen = "not carried, since it names no namespace, or one that has its rights already"
	msgNoPerms       = "not carried, since with workspacePerms false the chart grants nothing there"
	msgBecameAccess  = "became a CoderWorkspaceAccess, which someone with rights in the namespace %s must apply"
	msgBecameRole    = "became Role %s/%s and its binding, since a spec's extraRules need a policy that allows them"
)
