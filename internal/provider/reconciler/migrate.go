package reconciler

import "github.com/coderplane/coderplane/apis/provider/v1alpha1"

// formerlyLeftMarkers reports whether older releases left markers for a kind that leaves none today.
//
// When releases 51f5257 and 16019ab gave up deleting a proxy or a provisioner key, they abandoned it and wrote a
// marker. Today such a deletion becomes a revocation. The old markers may still be in a cluster, and the next resource
// of that name must still get its object back.
func formerlyLeftMarkers(kind string) bool {
	return kind == v1alpha1.KindProxyRegistration || kind == v1alpha1.KindProvisionerKey
}
