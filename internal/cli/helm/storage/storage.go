// Package storage reads the Secrets in which Helm 3 and Helm 4 keep a release.
//
// Each revision has a Secret of its own, a [Record], whose labels say enough to choose one. Only [Record.Read] unpacks
// the [Revision] inside. The import reads the values from it, and retire the objects.
package storage

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const msgNoRelease = "the namespace %s has no release %q: it is retired already, or `helm list -A` shows where it is"

const msgTooLarge = "%w: it unpacks to more than %d MiB: import the output of `helm get values` instead"

// The states of a revision that is in use, and of one that was.
const (
	Deployed   = "deployed"
	Superseded = "superseded"
)

// A Record holds one revision of a release.
type Record struct{ *corev1.Secret }

// Status is what `helm history` shows.
func (r Record) Status() string { return r.Labels["status"] }

// Number counts the revisions of a release from 1.
func (r Record) Number() int {
	n, _ := strconv.Atoi(r.Labels["version"]) // Helm writes it.
	return n
}

// History returns the records of a release, of which there is at least one. The one that counts is the last: the
// deployed one, or else the newest.
func History(ctx context.Context, kube client.Reader, namespace, release string) ([]Record, error) {
	var list corev1.SecretList
	labels := client.MatchingLabels{"owner": "helm", "name": release}
	if err := kube.List(ctx, &list, client.InNamespace(namespace), labels); err != nil {
		return nil, fmt.Errorf("cannot list Helm's Secrets: %w", err)
	}
	if len(list.Items) == 0 {
		return nil, fmt.Errorf(msgNoRelease, namespace, release)
	}
	var records []Record
	for _, secret := range list.Items {
		records = append(records, Record{&secret})
	}
	slices.SortFunc(records, deployedLast)
	return records, nil
}

// deployedLast orders records by their numbers, except that a deployed one comes after all others.
func deployedLast(a, b Record) int {
	aDeployed := a.Status() == Deployed
	bDeployed := b.Status() == Deployed
	switch {
	case aDeployed && !bDeployed:
		return 1
	case bDeployed && !aDeployed:
		return -1
	default:
		return cmp.Compare(a.Number(), b.Number())
	}
}

// A Revision is what Helm installed.
type Revision struct {
	Namespace string
	Chart     struct {
		Metadata struct{ Name, AppVersion string }
		// Values are the chart's own, with those of its dependencies.
		Values manifest.Fields
	}
	// Config holds the user's values.
	Config manifest.Fields
	// Objects are as Helm rendered them.
	Objects []*manifest.Object `json:"-"`
}

// Read returns the revision in the record.
func (r Record) Read() (*Revision, error) {
	revision, err := decode(r.Data["release"])
	if err != nil {
		return nil, fmt.Errorf("cannot read Helm's Secret %q: %w", r.Name, err)
	}
	return revision, nil
}

// decode undoes what Helm does to store a revision: JSON, then gzip, then base64.
func decode(data []byte) (*Revision, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	var stored struct {
		Revision

		Manifest string
	}
	// A Secret of 1 MiB can unpack to a thousand times that.
	content, err := io.ReadAll(io.LimitReader(unzipped, manifest.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > manifest.MaxBytes {
		return nil, fmt.Errorf(msgTooLarge, manifest.ErrPastLimit, manifest.MaxBytes>>20)
	}
	if err := json.Unmarshal(content, &stored); err != nil {
		return nil, err
	}
	stored.Objects, err = manifest.Parse([]byte(stored.Manifest))
	if err != nil {
		return nil, err
	}
	for _, o := range stored.Objects {
		if o.GetNamespace() == "" {
			o.SetNamespace(stored.Namespace) // The client ignores it for a cluster-scoped kind.
		}
	}
	return &stored.Revision, nil
}
