package reconciler

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

const (
	// SigningKeySecret is the Secret in the provider's own namespace with whose key revocations are signed.
	SigningKeySecret = "coderplane-revocation-key"
	signingKeyField  = "key"

	ledgerPrefix    = "coderplane-revocation-"
	signatureSuffix = ".signature"
)

// A ledger is a ConfigMap with the revocations that resources of one kind and name have left, each under the
// resource's UID. It has no owner, since it must outlive the control plane.
//
// Each entry is signed. Whoever may write ConfigMaps could otherwise have anyone's account deleted, with the token of
// a configuration that they can neither read nor use.
type ledger struct {
	stored *corev1.ConfigMap // As it was read. It is empty if it doesn't exist.
	wanted *corev1.ConfigMap
	key    []byte // Empty until the first revocation in the cluster.
	holder string // The namespace, kind and name, so that an entry is worthless in any other ledger.
}

// A revocation is an entry of a ledger. A managed resource holds no secret, so neither does this.
type revocation struct {
	DepartedAt time.Time `json:"departedAt"`
	Resource   Managed   `json:"resource"`
}

func (s *Scope) ledgerName() string { return ledgerPrefix + s.writerHash() }

// readLedger bypasses the tracker, which would remember the read for every resource that has ever been deleted.
func (s *Scope) readLedger(ctx context.Context) (*ledger, error) {
	key := client.ObjectKey{Namespace: s.Resource.GetNamespace(), Name: s.ledgerName()}
	cm := &corev1.ConfigMap{}
	err := s.r.mgr.GetAPIReader().Get(ctx, key, cm)
	if client.IgnoreNotFound(err) != nil {
		return nil, Wrap(err, fmt.Sprintf("get ConfigMap %q", key.Name))
	}
	cm.Namespace = key.Namespace
	cm.Name = key.Name

	l := &ledger{stored: cm, wanted: cm.DeepCopy(), holder: key.Namespace + "/" + s.writer()}
	if len(cm.Data) == 0 {
		return l, nil
	}
	l.key, err = s.signingKey(ctx)
	return l, err
}

// writeLedger stores what has changed, and deletes a ledger that has become empty.
func (s *Scope) writeLedger(ctx context.Context, l *ledger) error {
	if len(l.uids()) == 0 {
		err := s.Kube.Delete(ctx, l.stored, client.Preconditions{ResourceVersion: &l.stored.ResourceVersion})
		return Wrap(client.IgnoreNotFound(err), fmt.Sprintf("delete ConfigMap %q", l.stored.Name))
	}
	meta.AddLabels(l.wanted, map[string]string{v1alpha1.LabelRevocation: s.r.kind.Name})
	return Wrap(s.write(ctx, l.stored, l.wanted), fmt.Sprintf("write ConfigMap %q", l.stored.Name))
}

// leaveRevocation stores a copy of the resource, unless an earlier reconcile has.
func (s *Scope) leaveRevocation(ctx context.Context) error {
	l, err := s.readLedger(ctx)
	if err != nil {
		return err
	}
	if l.stored.ResourceVersion != "" && !s.Wrote(l.stored) {
		return Problemf(v1alpha1.ReasonNameTaken, msgLedgerTaken, l.stored.Name)
	}
	uid := string(s.Resource.GetUID())
	if l.signed(uid) {
		return nil
	}
	if l.key, err = s.ensureSigningKey(ctx); err != nil {
		return err
	}

	mg := s.Resource.DeepCopyObject().(Managed)
	mg.SetManagedFields(nil)
	mg.ManagedStatus().Conditions = nil
	meta.RemoveAnnotations(mg, corev1.LastAppliedConfigAnnotation)
	entry, err := json.Marshal(revocation{DepartedAt: s.Now.UTC(), Resource: mg})
	if err != nil {
		return Wrap(err, "encode the revocation")
	}
	l.add(uid, string(entry))
	return s.writeLedger(ctx, l)
}

func (l *ledger) uids() []string {
	keys := slices.Sorted(maps.Keys(l.wanted.Data))
	return slices.DeleteFunc(keys, func(key string) bool { return strings.HasSuffix(key, signatureSuffix) })
}

func (l *ledger) add(uid, entry string) {
	if l.wanted.Data == nil {
		l.wanted.Data = map[string]string{}
	}
	l.wanted.Data[uid] = entry
	l.wanted.Data[uid+signatureSuffix] = l.sign(entry)
}

func (l *ledger) remove(uid string) {
	delete(l.wanted.Data, uid)
	delete(l.wanted.Data, uid+signatureSuffix)
}

// get decodes an entry into a resource, and reports false for one that the provider didn't write.
func (l *ledger) get(uid string, into Managed) (departedAt time.Time, ok bool) {
	if !l.signed(uid) {
		return time.Time{}, false
	}
	entry := revocation{Resource: into}
	err := json.Unmarshal([]byte(l.wanted.Data[uid]), &entry)
	return entry.DepartedAt, err == nil
}

// explain shows what the ledger waits for, since no resource is left to have a condition.
func (l *ledger) explain(waiting *Problem) {
	if waiting != nil {
		meta.AddAnnotations(l.wanted, map[string]string{v1alpha1.AnnotationWaiting: waiting.Reason + ": " + waiting.Message})
	}
}

func (l *ledger) signed(uid string) bool {
	entry, signature := l.wanted.Data[uid], l.wanted.Data[uid+signatureSuffix]
	return len(l.key) > 0 && hmac.Equal([]byte(signature), []byte(l.sign(entry)))
}

func (l *ledger) sign(entry string) string {
	mac := hmac.New(sha256.New, l.key)
	mac.Write([]byte(l.holder + "\n" + entry))
	return hex.EncodeToString(mac.Sum(nil))
}

// signingKey returns nil if there is none yet.
func (s *Scope) signingKey(ctx context.Context) ([]byte, error) {
	secret := &corev1.Secret{}
	err := s.r.mgr.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: s.r.Namespace, Name: SigningKeySecret}, secret)
	return secret.Data[signingKeyField], Wrap(client.IgnoreNotFound(err), fmt.Sprintf("get Secret %q", SigningKeySecret))
}

// ensureSigningKey makes the key when it is first needed. It has no owner, so that it outlasts a reinstall.
func (s *Scope) ensureSigningKey(ctx context.Context) ([]byte, error) {
	key, err := s.signingKey(ctx)
	if err != nil || len(key) > 0 {
		return key, err
	}
	key = []byte(rand.Text())
	secret := &corev1.Secret{Immutable: new(true), Data: map[string][]byte{signingKeyField: key}}
	secret.Namespace = s.r.Namespace
	secret.Name = SigningKeySecret
	return key, Wrap(s.Kube.Create(ctx, secret), fmt.Sprintf("create Secret %q", SigningKeySecret))
}

// holderOfLedger returns the name under which a ledger of this kind is worked off. It is how a provider that starts
// learns of the revocations, since their resources are gone.
func (r *Reconciler) holderOfLedger(_ context.Context, cm client.Object) []reconcile.Request {
	name, ofKind := strings.CutPrefix(cm.GetAnnotations()[v1alpha1.AnnotationWrittenBy], r.kind.Name+"/")
	if !ofKind || !strings.HasPrefix(cm.GetName(), ledgerPrefix) {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: cm.GetNamespace(), Name: name}}}
}
