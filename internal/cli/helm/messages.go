package helm

const cureCopyObject = "copy the object from `helm get manifest`, and apply it yourself"

// Errors, which end the import.
const (
	msgBadYAML   = "%w: give each key once, indent with plain spaces, and paste nothing but YAML"
	msgNotMap    = "document %d is not a map: values start with a key such as `coder:`"
	msgEncrypted = "%s is encrypted: import the output of `sops decrypt`"
	msgNoRelease = "it holds %s, but no values, HelmRelease, Application or Deployment of Coder: " +
		"give one of those, or pass --release if Helm installed Coder, or else write a manifest with adoptExisting"
	msgApplicationSet = "only Argo CD can tell what the ApplicationSet generates: " +
		"import the output of `kubectl get -n argocd application/NAME -o yaml`, with any files of its valueFiles"
	msgWhichValues = "it holds several values files, %s: name those of one release, in the order of `helm -f`"
	msgTwoCharts   = "%s has a server's values, and %s a provisioner's: import them one at a time"
	msgOverlays    = "%s and %s are overlays of one base, and each gives another Coder: " +
		"name the folder of the base and that of one overlay"
	msgPatchedRelease = "%s patches %s: import the output of `kubectl kustomize %s`"
	msgPlaceholder    = "holds a placeholder of the form %s: " +
		"write its value, or import the output of the tool that fills it in"
	msgOtherChart = "its chart %q is not coder or coder-provisioner, and depends on neither: " +
		"`helm list` shows each chart"
	msgTwoReleases = "%s and an earlier release both give %s in the namespace %s: " +
		"import them one at a time, each from its own file, folder or Application"
	msgNothingCarried = "it holds no value of Coder's charts, which start with a key such as `coder.env`: " +
		"name the YAML files that hold them, or if a tool such as helmfile or Terraform makes them, " +
		"pass --release to read them from the cluster"
	msgManyUnknown = "%d or more keys are unknown, such as %s: check that these are values of the chart coder"
	msgRefused     = "%s would be refused: change the value that docs/reference/helm.md gives for this field:\n  %s"
)

// Errors for a file that another tool must render first. Each has the number of the line that shows it.
const (
	msgIsHelmTemplate = "line %d shows that it is a Helm template: import the output of `helm template` for its chart"
	msgIsTemplate     = "line %d shows that it is a template: " +
		"import the output of the tool that fills it in, or pass --release if Helm installed Coder"
	msgIsYtt        = "line %d shows that it is a template of ytt: import the output of `ytt -f`"
	msgIsHelmfile   = "line %d shows that it is a helmfile: import what `helmfile write-values` writes, or pass --release"
	msgIsOfHelmfile = "line %d shows that it is a template of helmfile: " +
		"import what `helmfile write-values` writes, or pass --release"
	msgIsTerraform = "line %d shows that it is Terraform: pass --release, which reads what a helm_release installed"
)

// Notes on the input.
const (
	msgNamespaceGuessed = "the input names none, or several, so it is taken to be %s: " +
		"pass -n with the one that Coder runs in"
	msgFileUnused      = "not read, since no release in the input names it: import it alone if it is one of its own"
	msgFileSkipped     = "not read, since %v"
	msgFileMissing     = "%s is missing from the input: name that file too, or its folder"
	msgPlaceholderKept = "holds a placeholder of the form %s, which is kept as it is written: " +
		"write its value, or apply the output through the tool that fills it in"
	msgRunsProvisioner = "start a provisioner, so the Service, the routes and the probes are not carried"
	msgDocumentsMerged = "the file's %d documents are merged, as in Helm 4. Helm 3 reads only the first: " +
		"remove the others if it made the release"
	msgUnknownKey = "not carried, since neither a chart that coderplane knows nor Kubernetes has this key here: " +
		"check its spelling and indentation"
	msgIgnoredKey       = "not carried, since the chart %s ignores it"
	msgWrapperKey       = "not carried, since it is for no enabled chart of Coder's: install what it describes yourself"
	msgWrapperTemplates = "is taken for a dependency. The wrapper's own templates are not carried: " +
		"go on applying any that it has"
	msgNotDeployed  = "has the status %s, and revision %d is imported: check that spec.image is the one that runs"
	msgNameOverride = "not carried, since the Deployment and the Service share a name here. The Service is kept: " +
		"set spec.image to what runs now, and delete Deployment %q once the new one is ready"
	msgCopyObject      = "not carried: " + cureCopyObject
	msgProxyNotAdopted = "a proxy's objects are named %s, so the release's are not adopted and a load balancer is new: " +
		"uninstall the release, apply this, and point DNS at it"
)

// Notes on a HelmRelease or an Application.
const (
	msgNotSubstituted = "is kept as it is written: if Flux substitutes it, apply the output through the same " +
		"Kustomization, and check it with `coderplane render --substitute %s=VALUE`. If another tool does, write its value"
	msgValuesFiles     = "not read, since they lie in a repository: copy their values into %s"
	msgValuesOutranked = "not carried, since Argo CD ignores it beside valuesObject"
	msgOtherSource     = "not carried, since it is not one of Coder's charts: keep it in an Application"
	msgCommonMetadata  = "not carried: use the spec's labels and annotations"
	msgKubeConfig      = "not carried: apply the output in that cluster"
	msgValuesMissing   = "its values are missing from the output, since %v: " +
		"name the file that has it too, or its folder"
	msgCannotSet      = "not carried, since only a plain path and a plain value of `helm --set` are read: set %s in %s"
	msgSecretInOutput = "what Secret %q holds is plain text in the output: " +
		"move credentials to a secretKeyRef before you commit it"
)

// Notes on patches, and on objects that no chart made.
const (
	msgNoField = "not carried, since the spec has no field for it: %s"
	msgSidecar = "the container %q is not carried: once it is gone from the Deployment, " +
		"add it to spec.initContainers with restartPolicy: Always"
	msgContainerName = "an adoption would add a second Coder beside the container %q: " +
		"rename that to %q in the cluster first"
	msgPatchLeft = "not carried, since %v"

	whyOtherObject = "it is for neither Coder's Deployment nor its Service. " +
		"Only what has a field under spec.expose, spec.serviceAccount or spec.rbac can be set on the other objects"
	whySelector = "its target has a selector and no kind: add the kind, and import again"
	whyByIndex  = "it counts entries of a list that the chart adds to: " +
		"make the change in spec.extraEnv, spec.volumes or spec.volumeMounts"
	whyPatchFails = "it doesn't apply to what the values give: " +
		"look for the fields that it changes in docs/reference/platform.md"
)

// Notes on the Service.
const (
	msgServiceUnseen = "the input has no Service %[1]q, and ours takes over any of that name. If you have one, " +
		"import the output of `kubectl get -n %[2]s service/%[1]s -o yaml` too, so that its address and its ports are kept"
	msgServiceCarried   = "became spec.service, which takes it over: stop applying it yourself, and don't let it be pruned"
	msgPortAdded        = "gets port %d for %s, which the spec's Service always has"
	msgPortRenamed      = "is now named %s: change any route or annotation that calls it %s"
	msgPortBecomesHTTPS = "now leads to the pods' own HTTPS, as port 443 does whenever they have certificates"
	msgMetricsPort      = "serves metrics to all who can reach the Service: " +
		"prefer spec.metrics.enabled and spec.metrics.serviceMonitor, which use a Service of their own"
)

// Notes on the address.
const (
	msgNoAccessURL = "no value gives %s, so the URL becomes that of the Ingress, the load balancer or the Service, " +
		"and never a tunnel: set spec.accessURL to choose it"
	msgNeedsHost   = "not carried, since a route needs a host here: set %s.host, and import again"
	msgHostFromURL = "is empty, so the route now answers only to the host of the access URL"
	msgOneRoute    = "not carried, since a spec has either an Ingress or an HTTPRoute: " + cureCopyObject
	msgParentKind  = "not carried, since a spec's route attaches only to Gateways and ListenerSets: " +
		"name one in parentRefs, or " + cureCopyObject
	msgListenersNeedRoute  = "not carried, since a spec has a ListenerSet only beside its HTTPRoute: " + cureCopyObject
	msgListenersIncomplete = "not carried, since the chart refuses it without a parentRef and listeners"
	msgListenerLacks       = "keeps the ListenerSet from being carried, since a spec's listener can't have %s: " +
		cureCopyObject
	msgRouteAnnotations = "not carried, since a spec's route has none: set them with `kubectl annotate httproute`"
	msgWildcardSetsURL  = "now also sets %s, which turns on workspace apps at those hosts"
	msgWildcardRouted   = "is empty, but the route now serves the hosts of %s too"
	msgWildcardCert     = "is empty, so the certificate in Secret %q must now cover the wildcard host too"
)

// Notes on environment variables.
const (
	msgPprofLoopback = "if it sets %s, pprof now listens on loopback only: set %s to %s for the chart's address"
	msgNoProxyToken  = "no secretKeyRef gives %s: " +
		"store the token under the key %s of Secret %q, or point spec.proxySessionTokenSecretRef at it"
	msgDataInPod = "Coder keeps its data inside the pod, where nothing can adopt it. " +
		"An empty database would take its place, once you confirm that: " +
		"see \"A release with no database\" in docs/tasks/from-helm.md"
	msgDatabaseAssumed = "is taken to hold %s. If it doesn't, %s"
	msgNoDatabase      = "has no %s, so %s"
	msgGitHubOff       = "unless it sets %s, Coder's default GitHub sign-in is turned off: " +
		"set that to true if anyone signs in that way"
)

// Notes on the workload.
const (
	msgSetImage  = "the chart's version is unknown: set spec.image to %s at the version of your server"
	msgImageKept = "the chart's version is unknown, so spec.image is left out and the %s image that runs is kept: " +
		"set it to upgrade"
	msgCommand = "not carried, since the command is always %s: " +
		"move any preparation to initContainers, or into your image"
	msgCommandArgs = "not carried, since they don't start with %q: put Coder's flags in spec.extraArgs"
	msgManagedBy   = "not carried, since it becomes %s"

	msgNetworkPolicy = "not carried, since spec.networkPolicy covers only the database: " + cureCopyObject
)

// Notes on a provisioner.
const (
	msgProvisionerNotAdopted = "are those of a provisioner. Its Deployment is named %s here, " +
		"so the release's is not adopted: uninstall the release, and apply this"
	msgNoKey = "no Secret gives a provisioner key, and a pre-shared key is not carried: " +
		"run `coder provisioner keys create %s` with a --tag for each tag, " +
		"and store what it prints as %q in Secret %q"
	msgTags             = "not carried, since a key has its own: give them to `coder provisioner keys create` with --tag"
	msgURLStaysVariable = "%s stays a variable, and outranks spec.coderURL: set that to the same address"
)

// Notes on rights.
const (
	msgNamespaceSeen = "not carried, since it names no namespace, or one that has its rights already"
	msgNoPerms       = "not carried, since with workspacePerms false the chart grants nothing there"
	msgBecameAccess  = "became a CoderWorkspaceAccess, which someone with rights in the namespace %s must apply"
	msgBecameRole    = "became Role %s/%s and its binding, since a spec's extraRules need a policy that allows them"
)

// msgDropped is the note of noteDropped. The reasons below complete it.
const msgDropped = "not carried, since %s"

const (
	whyDisabled            = "%s.enable is false"
	whyServiceType         = "the chart ignores it for a Service of type %s"
	whyNoStrategy          = "coderplane picks the strategy for each edit: see docs/concepts/rollouts.md"
	whyNoIPv6              = "coderplane tells an IPv6 cluster from the Service, and needs no setting"
	whyProxyHasNoRights    = "a proxy runs no workspaces, and gets no rights"
	whyProvisionerHasNoTLS = "a provisioner serves nothing: use coder.volumes for any file that it needs"
	whyDisableCreate       = "with disableCreate this chart grants nothing"
	whyNoWorkspacePerms    = "with workspacePerms false the chart grants nothing in Coder's own namespace"
)
