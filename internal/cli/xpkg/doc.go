// Package xpkg names, builds and pushes coderplane's three Crossplane packages: the Function, the Provider, and the
// Configuration that holds the XRDs and Compositions. The command and hack/packages share it.
//
// A package is an OCI image with a layer of YAML on top. Its way to a cluster is:
//
//   - release.go names it in a registry, at a version.
//   - objects.go reads its YAML, which is embedded in the command, and contents.go writes those names into it.
//   - image.go builds the image, and load.go reads one that was built earlier.
//   - push.go writes the image to the registry.
//   - installed.go has the objects that install it, and finds those in a cluster.
package xpkg
