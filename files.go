// Package coderplane holds the YAML of the three packages, so that the command needs no checkout.
package coderplane

import "embed"

// Files holds the XRDs, the Compositions and what the packages add to them, by their paths in the repository.
//
//go:embed apis/definitions/*.yaml compositions/*/*.yaml
//go:embed package/rbac.yaml package/configuration package/function package/provider
var Files embed.FS
