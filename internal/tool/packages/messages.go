package main

// Of refusals.
const (
	msgNoRegistry = "REGISTRY is not set: name a registry that you can push to and the cluster can pull from, " +
		"such as REGISTRY=registry.example.com/team"
	msgBadVersion  = "VERSION %q is not a semantic version with a leading v and no +, such as v0.1.0"
	msgBadRegistry = "REGISTRY %q is not a host name with a dot and an optional lower-case path, " +
		"such as registry.example.com/team"
	msgBadService = "REGISTRY %q would make Crossplane name a Service %q: " +
		"use a path of at most %d characters that starts with a letter"
	msgForeignCRDs = "the CRDs %v belong to another operator, such as coder-k8s, and Crossplane would take them over: " +
		"move off that operator first (docs/coder-k8s.md)"
	msgSecondInstall = "%s is installed from %s, and this REGISTRY would add a second one named %s: " +
		"keep the path of REGISTRY, or uninstall first (docs/install.md)"
	msgInUse = "cannot uninstall, which would delete what is still in use. " +
		"Delete these first, and any others of their kinds:\n  %s"
)
