package managed

import (
	"bytes"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// Stored returns the value of a Secret's key, or nil if it holds nothing.
func Stored(secret *corev1.Secret, key string) []byte {
	if secret == nil || len(bytes.TrimSpace(secret.Data[key])) == 0 {
		return nil
	}
	return secret.Data[key]
}

// ConnectionDetail returns what the managed resource with a key has published, or nil.
func ConnectionDetail(o *plan.Observed, key, detail string) []byte {
	r, _ := o.Composed(key)
	if len(r.ConnectionDetails[detail]) == 0 {
		return nil
	}
	return r.ConnectionDetails[detail]
}

// PutSecret puts a Secret with one value, and reports whether the cluster holds that value now.
func PutSecret(w *workload.Workload, key, name, dataKey string, value []byte, annotations map[string]string) bool {
	existing := plan.Secrets.Ours(w.Plan, name)
	secret := &corev1.Secret{TypeMeta: plan.Secrets.TypeMeta, ObjectMeta: w.Meta(name, nil, annotations), Data: map[string][]byte{dataKey: value}}
	return !w.Put(key, secret).Taken && bytes.Equal(Stored(existing, dataKey), value)
}
