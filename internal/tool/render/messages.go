package main

// Of refusals.
const (
	msgNoTools        = "CROSSPLANE_CLI and CROSSPLANE_CORE are not set: run `make render`"
	msgNoXR           = "XR is empty: name the file of a composite or a claim"
	msgObservedForOne = "OBSERVED describes one composite, but %s holds %d: render them one at a time"
	msgDuplicate      = "metadata.name: it is in the file twice: remove or rename one"
	msgNoComposite    = "%s holds no composite or claim of coder.com, such as a CoderControlPlane: found %s"
	msgNoComposition  = "COMPOSITION holds no Composition whose compositeTypeRef.kind is %s"
	msgNotOneSelected = "%s: selects %d Compositions, and must select one: " +
		"choose among %s, or pass your own as COMPOSITION="
)
