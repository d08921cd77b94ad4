package render

// Of refusals.
const (
	msgObservedForOne = "--observed describes one composite, but there are %d: render them one at a time"
	msgDuplicate      = "metadata.name: it is in the input twice: remove or rename one, or render a kustomize build"
	msgNoComposite    = "%s holds no composite or claim of coder.com, such as a CoderControlPlane: found %s"
	msgNoComposition  = "--composition holds no Composition whose compositeTypeRef.kind is %s"
	msgNotOneSelected = "%s: selects %d Compositions, and must select one: " +
		"choose among %s, or pass your own as --composition"
	msgNoRevision = "compositionRevisionRef: there is no CompositionRevision %q: " +
		"kubectl get compositionrevisions lists them"
	msgNoRevisionSelected = "compositionRevisionSelector: no revision of Composition %q has the labels %s: " +
		"correct them, or first give them to the Composition"
	msgVariable         = "If Flux fills in ${%s}, give its value with --substitute %[1]s=VALUE."
	msgCannotSubstitute = "cannot substitute in %s: %w: give each variable with --substitute, " +
		"and write $${ where a ${ must stay"
)

const msgPassedOver = "%s: passed over: %v"
