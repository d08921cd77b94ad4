package source

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// hostKeys are the keys that one host may show.
type hostKeys []ssh.PublicKey

// knownKeys reads known_hosts from memory. The library reads only files, and the provider has nowhere to write.
func knownKeys(file []byte, address string) hostKeys {
	host := strings.ToLower(knownhosts.Normalize(address))
	var keys, revoked hostKeys
	for line := range bytes.Lines(file) {
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts(line)
		if err != nil {
			continue // OpenSSH passes over such a line too.
		}
		switch {
		case marker == "revoked":
			revoked = append(revoked, key)
		case marker == "" && namesHost(patterns, host):
			keys = append(keys, key)
		}
	}
	return slices.DeleteFunc(keys, revoked.has)
}

// namesHost reports whether one of a line's patterns matches a host, and none that starts with ! does.
func namesHost(patterns []string, host string) bool {
	found := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if !matchesHost(pattern, host) {
			continue
		}
		if negated {
			return false
		}
		found = true
	}
	return found
}

// matchesHost takes a pattern with wildcards, or a hashed name in the form |1|SALT|HASH.
func matchesHost(pattern, host string) bool {
	if hashed, ok := strings.CutPrefix(pattern, "|1|"); ok {
		salt, sum, _ := strings.Cut(hashed, "|")
		key, _ := base64.StdEncoding.DecodeString(salt)
		mac := hmac.New(sha1.New, key)
		mac.Write([]byte(host))
		return sum == base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	// Brackets stand for themselves, as in [host]:2222.
	escaped := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(strings.ToLower(pattern))
	ok, _ := path.Match(escaped, host)
	return ok
}

func (h hostKeys) has(key ssh.PublicKey) bool {
	return slices.ContainsFunc(h, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), key.Marshal()) })
}

func (h hostKeys) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	if !h.has(key) {
		return errHostKey
	}
	return nil
}

// algorithms make a server with several keys show one that we know.
func (h hostKeys) algorithms() []string {
	var names []string
	for _, key := range h {
		if key.Type() == ssh.KeyAlgoRSA {
			names = append(names, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			names = append(names, key.Type())
		}
	}
	return names
}
