package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/names"
)

// A restore is the manifest that brings a backup back, and what its reader must know.
type restore struct {
	manifest *manifest.Object
	backup   *cnpg.Backup
	promoted bool
	needs    []string
	warnings []string
}

// restore edits the fields as they are stored, since the Go type would lose an empty list that overrides a default.
func (s *source) restore(ctx context.Context, b *cnpg.Backup, promote bool) (*restore, error) {
	recovery, err := s.recovery(b)
	if err != nil {
		return nil, err
	}
	if promote {
		recovery.Promote = &promote
	}
	made := ptr.Deref(s.cluster.Spec.Bootstrap, cnpg.Bootstrap{})
	o := cmp.Or(made.InitDB, made.Recovery, made.PgBaseBackup)
	if o != nil && (o.Database != "coder" || o.Owner != "coder") {
		recovery.Database, recovery.Owner = o.Database, o.Owner
	}
	r := &restore{manifest: asWritten(s.Object), backup: b, promoted: promote, warnings: s.warnings(b)}
	set := func(path string, value any) {
		if value != "" {
			err = errors.Join(err, fieldpath.Pave(r.manifest.Object).SetValue(path, value))
		}
	}

	image := cmp.Or(annotation.LastImage.Read(b), s.Status.Image)
	postgres := cmp.Or(s.cluster.Status.Image, s.cluster.Spec.ImageName)
	if before := s.database.UpgradeBackup; before != nil && before.Name == b.Name {
		image, postgres = cmp.Or(before.Image, image), cmp.Or(before.ImageName, postgres)
	}
	set("spec.image", image)
	set("spec.database.imageName", postgres)
	set("spec.database.storage.size", s.cluster.Spec.Storage.Requested())
	set("spec.database.walStorage.size", ptr.Deref(s.cluster.Spec.WALStorage, cnpg.Storage{}).Requested())
	set("spec.database.recovery", recovery)

	// The provider refuses a Secret of the operator's own name that it hasn't written, so the copy has another.
	var operator string
	if ref := s.Status.OperatorTokenSecretRef; ref != nil {
		operator = string(ref.Name)
		set("spec.bootstrap.operatorSecretRef.name", cmp.Or(ownerSecret(r.manifest), names.Object(operator+"-saved")))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the manifest: %w", err)
	}
	if r.needs, err = s.needs(ctx, r.manifest, operator); err != nil {
		r.warnings = append(r.warnings, fmt.Sprintf(msgNeedsUnknown, err))
	}
	return r, nil
}

func ownerSecret(o *manifest.Object) string {
	return manifest.String(o, "spec", "bootstrap", "operatorSecretRef", "name")
}

func (s *source) recovery(b *cnpg.Backup) (*platform.Recovery, error) {
	if b.Spec.PluginConfiguration == nil {
		return &platform.Recovery{BackupRef: &platform.Reference{Name: platform.ObjectName(b.Name)}}, nil
	}
	if s.store == nil {
		return nil, fmt.Errorf(msgStoreGone, b.Name, b.Status.BackupID)
	}
	_, own := b.Spec.PluginConfiguration.Folder() // One that was made by hand may name none.
	_, current := s.schedule.Spec.PluginConfiguration.Folder()
	from := &platform.ObjectStoreSource{ServerName: cmp.Or(own, current), BackupID: b.Status.BackupID}

	c := s.store.Spec.Configuration
	from.DestinationPath, from.EndpointURL = c.DestinationPath, platform.URL(c.EndpointURL)
	from.Region, from.Checksums = s.store.Spec.Sidecar.Region(), s.store.Spec.Sidecar.Checksums()
	if ca := c.EndpointCA; ca != nil {
		from.EndpointCASecretRef = &platform.SecretKeyRef{Name: platform.ObjectName(ca.Name), Key: ca.Key}
	}
	keys := cmp.Or(c.S3, c.Google, c.Azure, &cnpg.Credentials{})
	if ref := cmp.Or(keys.AccessKeyID, keys.ApplicationCredentials, keys.ConnectionString); ref != nil {
		from.CredentialsSecretRef = &platform.Reference{Name: platform.ObjectName(ref.Name)}
	}
	if sidecar := &s.store.Spec.Sidecar.Resources; sidecar.Size() > 0 {
		from.SidecarResources = sidecar
	}
	return &platform.Recovery{ObjectStore: from}, nil
}

func (s *source) warnings(b *cnpg.Backup) (all []string) {
	if b.Spec.PluginConfiguration == nil {
		all = append(all, msgSnapshot)
	}
	if b.CreationTimestamp.Before(&s.schedule.CreationTimestamp) {
		all = append(all, msgEarlier)
	}
	// IDs are times, and sort as such.
	if before := s.database.UpgradeBackup; before != nil && b.Status.BackupID < before.BackupID {
		all = append(all, fmt.Sprintf(msgBeforeUpgrade, before.Image))
	}
	return all
}

// notWritten finds the labels and annotations that controllers add, and ours, each of which is for one occasion.
var notWritten = regexp.MustCompile(`^(crossplane\.io|kubectl\.kubernetes\.io|coder\.com|meta\.helm\.sh)/|` +
	`^argocd\.argoproj\.io/tracking-id$|\.toolkit\.fluxcd\.io/name(space)?$`)

// asWritten returns a composite or a claim without what Crossplane and the cluster have added.
func asWritten(stored *manifest.Object) *manifest.Object {
	written := func(all map[string]string) map[string]string {
		if maps.DeleteFunc(all, func(key, _ string) bool { return notWritten.MatchString(key) }); len(all) == 0 {
			return nil
		}
		return all
	}
	o := manifest.New(stored.GetAPIVersion(), stored.GetKind(), stored.GetNamespace(), stored.GetName())
	o.SetLabels(written(stored.GetLabels()))
	o.SetAnnotations(written(stored.GetAnnotations()))
	o.Object["spec"] = stored.DeepCopy().Object["spec"]
	unstructured.RemoveNestedField(o.Object, "spec", "suspended") // It would hibernate before it is restored.

	spec := manifest.Child(o.Object, "spec")
	for _, fields := range []manifest.Fields{spec, manifest.Child(spec, "crossplane")} {
		maps.DeleteFunc(fields, func(key string, value any) bool {
			switch key {
			case "compositionRef", "compositionRevisionRef":
				return crossplaneChose(stored, key)
			case "compositionUpdatePolicy", "compositeDeletePolicy":
				return value == "Automatic" || value == "Background" // The schema's defaults.
			}
			return key == "resourceRef" || key == "resourceRefs"
		})
	}
	if len(manifest.Child(spec, "crossplane")) == 0 {
		delete(spec, "crossplane")
	}
	return o
}

// crossplaneChose reports whether Crossplane has set a field, and nobody else.
func crossplaneChose(o *manifest.Object, key string) bool {
	setters := slices.DeleteFunc(o.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.FieldsV1 == nil || !strings.Contains(string(e.FieldsV1.Raw), `"f:`+key+`":`)
	})
	return len(setters) > 0 && !slices.ContainsFunc(setters, func(e metav1.ManagedFieldsEntry) bool {
		return !strings.HasPrefix(e.Manager, "crossplane")
	})
}

func (r *restore) comments() string {
	paragraphs := []string{fmt.Sprintf(msgTitle, r.backup.Name, r.backup.Status.StoppedAt)}
	if r.backup.Spec.PluginConfiguration != nil {
		paragraphs = append(paragraphs, msgPinned)
	}
	if len(r.needs) > 0 {
		paragraphs = append(paragraphs, msgNeeds+"\n  "+strings.Join(r.needs, "\n  "))
	}
	if r.promoted {
		paragraphs = append(paragraphs, msgPromoted)
	} else {
		paragraphs = append(paragraphs, msgCopy)
	}
	for _, warning := range r.warnings {
		paragraphs = append(paragraphs, "Warning: "+warning)
	}
	var out strings.Builder
	for line := range strings.SplitSeq(cli.Plain(strings.Join(paragraphs, "\n\n")), "\n") {
		out.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return out.String()
}
