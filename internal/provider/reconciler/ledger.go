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
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// The ledger is where revocations wait (see revocation.go). It is a ConfigMap in the resource's namespace, named after
// the resource's kind and name. A name can be used again, so a ledger may hold several entries, each under the UID of
// the resource that left it. It has no owner, since it must outlive the control plane. It goes with its last entry.
//
// Each entry is signed, with a key that only the provider's namespace has. Whoever may write ConfigMaps could otherwise
// have anyone's account deleted, with the token of a configuration that they can neither read nor use.

const (
	// SigningKeySecret is the Secret in the provider's own namespace with whose key revocations are signed.
	SigningKeySecret = "coderplane-revocation-key"
	signingKeyField  = "key"

	ledgerPrefix    = "coderplane-revocation-"
	signatureSuffix = ".signature"
)

// A ledger is the ConfigMap as it was read, with the changes that this reconcile makes to it.
type ledger struct {
	stored *corev1.ConfigMap // As it was read. It is empty if it doesn't exist.
	wanted *corev1.ConfigMap // As writeLedger stores it.
	key    []byte            // The signing key. It is empty until the first revocation in the cluster.
	holder string            // The namespace, kind and name. They are signed too, so an entry is valid only here.
}

// A revocation is an entry of a ledger. A managed resource holds no secret, so neither does this.
type revocation struct {
	DepartedAt time.Time `json:"departedAt"`
	Resource   Managed   `json:"resource"`
}

func (s *Scope) ledgerName() string { return ledgerPrefix + s.writerHash() }

// readLedger bypasses the tracker, which would remember the read for every resource that has ever been deleted.
func (s *Scope) ledgerKey() client.ObjectKey {
	return client.ObjectKey{Namespace: s.Resource.GetNamespace(), Name: s.ledgerName()}
}

// mayHaveLedger reports whether it is worth asking the API server for the ledger, which hardly any resource has.
//
// The cache of ConfigMaps' metadata answers for free, but it may lag. That is harmless for a ledger that another
// process wrote, since the watch triggers a reconcile once it sees that. But a resource can be deleted and applied
// again within the lag, and must not overtake its own revocation. So this process also remembers what it has written.
func (s *Scope) mayHaveLedger(ctx context.Context) bool {
	if _, written := s.r.ownLedgers.Load(client.ObjectKeyFromObject(s.Resource)); written {
		return true
	}
	cached := &metav1.PartialObjectMetadata{}
	cached.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	err := s.r.mgr.GetCache().Get(ctx, s.ledgerKey(), cached)
	return !kerrors.IsNotFound(err)
}

// readLedger reads from the API server. It bypasses the tracker, which would remember the read for every resource that
// has ever been deleted.
func (s *Scope) readLedger(ctx context.Context) (*ledger, error) {
	key := s.ledgerKey()
	stored := &corev1.ConfigMap{}
	err := s.r.mgr.GetAPIReader().Get(ctx, key, stored)
	if client.IgnoreNotFound(err) != nil {
		return nil, Wrap(err, fmt.Sprintf("get ConfigMap %q", key.Name))
	}
	if kerrors.IsNotFound(err) {
		s.r.ownLedgers.Delete(client.ObjectKeyFromObject(s.Resource))
	}
	stored.Namespace = key.Namespace
	stored.Name = key.Name

	l := &ledger{stored: stored, wanted: stored.DeepCopy(), holder: key.Namespace + "/" + s.writer()}
	if len(stored.Data) == 0 {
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

// leaveRevocation adds a copy of the resource to the ledger, unless an earlier reconcile has.
func (s *Scope) leaveRevocation(ctx context.Context) error {
	l, err := s.readLedger(ctx)
	if err != nil {
		return err
	}
	if s.someoneElses(l.stored) {
		return Problemf(v1alpha1.ReasonNameTaken, msgLedgerTaken, l.stored.Name)
	}
	// This comes before the write, which may take effect even if it fails.
	s.r.ownLedgers.Store(client.ObjectKeyFromObject(s.Resource), true)

	uid := string(s.Resource.GetUID())
	if l.signed(uid) {
		return nil
	}
	l.key, err = s.ensureSigningKey(ctx)
	if err != nil {
		return err
	}
	entry, err := json.Marshal(revocation{DepartedAt: s.Now.UTC(), Resource: trimmedCopy(s.Resource)})
	if err != nil {
		return Wrap(err, "encode the revocation")
	}
	l.add(uid, string(entry))
	return s.writeLedger(ctx, l)
}

// trimmedCopy returns a resource without the bulky parts that a revocation never reads.
func trimmedCopy(mg Managed) Managed {
	trimmed := mg.DeepCopyObject().(Managed)
	trimmed.SetManagedFields(nil)
	trimmed.ManagedStatus().Conditions = nil
	meta.RemoveAnnotations(trimmed, corev1.LastAppliedConfigAnnotation)
	return trimmed
}

// uids returns the keys of the entries, sorted.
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

// setWaiting shows in an annotation why entries are left, since no resource is there to have a condition.
func (l *ledger) setWaiting(why *Problem) {
	meta.AddAnnotations(l.wanted, map[string]string{v1alpha1.AnnotationWaiting: why.Reason + ": " + why.Message})
}

// signed reports whether the ledger has an entry for a UID, with a valid signature.
func (l *ledger) signed(uid string) bool {
	if len(l.key) == 0 {
		return false
	}
	got := l.wanted.Data[uid+signatureSuffix]
	want := l.sign(l.wanted.Data[uid])
	return hmac.Equal([]byte(got), []byte(want))
}

func (l *ledger) sign(entry string) string {
	mac := hmac.New(sha256.New, l.key)
	mac.Write([]byte(l.holder + "\n" + entry))
	return hex.EncodeToString(mac.Sum(nil))
}

// signingKey returns the key with which entries are signed, or nil if there is none yet.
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

// holderOfLedger maps a ledger of this kind to the name of the resources that left it, so that this name is reconciled.
// That is how a provider that starts learns of revocations, whose resources are gone.
func (r *Reconciler) holderOfLedger(_ context.Context, cm client.Object) []reconcile.Request {
	name, ofKind := strings.CutPrefix(cm.GetAnnotations()[v1alpha1.AnnotationWrittenBy], r.kind.Name+"/")
	if !ofKind || !strings.HasPrefix(cm.GetName(), ledgerPrefix) {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: cm.GetNamespace(), Name: name}}}
}
