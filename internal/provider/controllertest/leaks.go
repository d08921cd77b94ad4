package controllertest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

var (
	secretFields = regexp.MustCompile(`"(?:key|proxy_token|session_token|password|license)":\s*"([^"]+)"`)
	publicKeys   = []string{v1alpha1.KeyUsername, v1alpha1.KeyEmail, v1alpha1.KeyURL, v1alpha1.KeyCoderURL, "request"}
)

// A leakCheck gathers each secret that was stored or sent, and all text that people can see.
type leakCheck struct {
	secrets []string
	public  strings.Builder
}

// shown notes text that people can see, such as a log line.
func (l *leakCheck) shown(text string) { l.public.WriteString(text + "\n") }

// carried notes the secrets in the bodies of a call to Coder.
func (l *leakCheck) carried(bodies ...[]byte) {
	for _, body := range bodies {
		for _, match := range secretFields.FindAllSubmatch(body, -1) {
			l.secrets = append(l.secrets, string(match[1]))
		}
	}
}

// stored notes an object in Kubernetes. All of it can be seen, except the data of a Secret, which is secret.
func (l *leakCheck) stored(obj client.Object) {
	var visible any = obj
	if s, ok := obj.(*corev1.Secret); ok {
		visible = s.ObjectMeta
		for key, value := range s.Data {
			if !slices.Contains(publicKeys, key) {
				l.secrets = append(l.secrets, strings.TrimSpace(string(value)))
			}
		}
	}
	raw, _ := json.Marshal(visible) // API objects always marshal.
	l.shown(string(raw))
}

// check fails the test if any secret appears in what can be seen.
func (l *leakCheck) check(t testing.TB) {
	slices.Sort(l.secrets)
	for _, secret := range slices.Compact(l.secrets) {
		if secret != "" && strings.Contains(l.public.String(), secret) {
			t.Errorf("the secret %q appears in a log, an event, a URL or a resource", secret)
		}
	}
}
