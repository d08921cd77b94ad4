package reconciler

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// TokenPrefix returns the start of the name of each token that is made for the Kubernetes object with that UID. By it
// a resource knows a token whose reply was lost. Names of objects repeat between clusters that share a Coder, which
// must not revoke each other's tokens, and UIDs don't.
func TokenPrefix(uid types.UID) string {
	sum := sha256.Sum256([]byte(uid))
	return fmt.Sprintf("coderplane-%x-", sum[:5])
}

// MadeToken reports whether a token's name has the resource's present prefix, or one that its deed holds. The latter
// are tokens that a restore has brought back after their Secret was lost.
func (s *Scope) MadeToken(name, prefix string) bool {
	if strings.HasPrefix(name, prefix) {
		return true
	}
	return len(name) > len(prefix) && s.Held(name[:len(prefix)])
}
