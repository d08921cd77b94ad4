package source

import (
	"crypto/ed25519"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// FuzzKnownKeys holds that no other line of a file can make a revoked key trusted.
func FuzzKnownKeys(f *testing.F) {
	key, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	if err != nil {
		f.Fatal(err)
	}
	const host = "git.example.com"
	for _, pattern := range []string{host, "*.example.com,!other", "[" + host + "]:22", "|1|a|b", `[\`} {
		f.Add(knownhosts.Line([]string{pattern}, key))
	}
	revocation := "\n@revoked " + knownhosts.Line([]string{"*"}, key)
	f.Fuzz(func(t *testing.T, file string) {
		if knownKeys([]byte(file+revocation), host+":22").has(key) {
			t.Errorf("%q makes a revoked key trusted", file)
		}
	})
}
