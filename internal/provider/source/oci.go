package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	registry "github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// An image is the origin for an image or an artifact in a registry.
type image struct {
	ref      name.Reference
	key      string // Stands for the repository and the credentials.
	secret   map[string][]byte
	dial     dialFunc
	sessions *memo[http.RoundTripper]
}

func newImage(req Request, dial dialFunc, sessions *memo[http.RoundTripper]) (*image, error) {
	location := strings.TrimPrefix(req.Location, "oci://")
	// Without a default registry, the text that a policy saw names the host that is asked.
	ref, err := name.ParseReference(location, name.WithDefaultRegistry(""))
	if err != nil || ref.Context().RegistryStr() == "" {
		return nil, errBadImage
	}
	climbs := slices.Contains(strings.Split(ref.Context().RepositoryStr(), "/"), "..")
	if climbs || strings.Contains(location, "//") {
		return nil, errBadImage
	}
	key := keyOf("oci", ref.Context().Name(), req.Secret)
	return &image{ref: ref, key: key, secret: req.Secret, dial: dial, sessions: sessions}, nil
}

func (i *image) pinned() string {
	if d, ok := i.ref.(name.Digest); ok {
		return d.DigestStr()
	}
	return ""
}

// session returns the option that makes a call with a signed-in transport. The transport is cached, so that a look-up
// needs no new handshake and token. It renews its token by itself.
func (i *image) session(ctx context.Context) (remote.Option, error) {
	t, err := i.sessions.get(ctx, i.key, freshness{forever: true}, i.signIn)
	return remote.WithTransport(t), err
}

// signIn is the loader of a session.
func (i *image) signIn(ctx context.Context) (http.RoundTripper, int, error) {
	auth, err := i.credentials()
	if err != nil {
		return nil, 0, err
	}
	base, err := newTransport(i.dial, i.secret, i.vet)
	if err != nil {
		return nil, 0, err
	}
	size := 16 << 10 // An estimate of a transport, without its credentials.
	for _, value := range i.secret {
		size += len(value)
	}
	repo := i.ref.Context()
	t, err := registry.NewWithContext(ctx, repo.Registry, auth, base, []string{repo.Scope(registry.PullScope)})
	return t, size, err
}

// vet judges each request to the registry, and each redirect.
func (i *image) vet(req *http.Request) error {
	// Plain HTTP is for a registry that the library takes for a local one, and never with a Secret.
	mayUseHTTP := i.ref.Context().Scheme() == "http" && len(i.secret) == 0
	if req.URL.Scheme != "https" && !mayUseHTTP {
		return errPlainHTTP
	}
	// A blob may come from elsewhere, since the manifest has its digest. The manifest must come from the named place.
	first := firstRequest(req).URL
	isManifest := path.Base(path.Dir(first.Path)) == "manifests"
	moved := req.URL.Host != first.Host || req.URL.Path != first.Path
	if isManifest && moved {
		return errRedirect
	}
	return nil
}

const dockerConfigKey = ".dockerconfigjson"

// credentials returns those of the longest entry in the pull Secret that names the registry, or a part of the
// repository's path in it.
func (i *image) credentials() (authn.Authenticator, error) {
	var config struct{ Auths map[string]authn.AuthConfig }
	if data := i.secret[dockerConfigKey]; len(data) > 0 {
		if err := json.Unmarshal(data, &config); err != nil {
			return nil, errBadDockerConfig
		}
	}
	repository := i.ref.Context().Name() + "/"
	auth := authn.Anonymous
	longest := 0
	for _, entry := range slices.Sorted(maps.Keys(config.Auths)) {
		prefix := repositoryPrefix(entry)
		if strings.HasPrefix(repository, prefix) && len(prefix) > longest {
			auth = authn.FromConfig(config.Auths[entry])
			longest = len(prefix)
		}
	}
	return auth, nil
}

// repositoryPrefix turns a key of a Docker config, such as https://docker.io/v1/, into the start of the names of the
// repositories that it is for, such as index.docker.io/.
func repositoryPrefix(entry string) string {
	prefix := strings.TrimPrefix(entry, "https://")
	prefix = strings.TrimPrefix(prefix, "http://")
	prefix = strings.TrimRight(prefix, "/")
	prefix = strings.TrimSuffix(prefix, "/v1")
	prefix = strings.TrimSuffix(prefix, "/v2") + "/"
	if strings.HasPrefix(prefix, "docker.io/") {
		return "index." + prefix
	}
	return prefix
}

func (i *image) lookUp(ctx context.Context) (string, error) {
	session, err := i.session(ctx)
	if err != nil {
		return "", err
	}
	head, err := remote.Head(i.ref, session, remote.WithContext(ctx))
	if err == nil {
		return head.Digest.String(), nil
	}
	// A registry need not put the digest in a header.
	if !strings.Contains(err.Error(), "response did not include") {
		return "", i.manifestFailed(err)
	}
	manifest, err := remote.Get(i.ref, session, remote.WithContext(ctx))
	if err != nil {
		return "", i.manifestFailed(err)
	}
	return manifest.Digest.String(), nil
}

// manifestFailed returns the error to report for a failed request for a manifest.
func (i *image) manifestFailed(err error) error {
	if reply, ok := errors.AsType[*registry.Error](err); ok && reply.StatusCode == http.StatusNotFound {
		return noImage(i.ref.Identifier())
	}
	// The registry may have changed how it authenticates, so the next try signs in again.
	i.sessions.forget(i.key)
	return err
}

func (i *image) download(ctx context.Context, digest string) (*tree, error) {
	session, err := i.session(ctx)
	if err != nil {
		return nil, err
	}
	manifest, err := i.manifest(digest, session, remote.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	archives := slices.DeleteFunc(manifest.Layers, func(l v1.Descriptor) bool {
		return !strings.Contains(string(l.MediaType), "tar")
	})
	if len(archives) == 0 {
		return nil, errNotArchive
	}
	files := newLayers()
	for _, descriptor := range archives {
		// By digest alone, so that no URL in the manifest is followed.
		ref := i.ref.Context().Digest(descriptor.Digest.String())
		layer, err := remote.Layer(ref, session, remote.WithContext(allowLargeReply(ctx)))
		if err != nil {
			return nil, err
		}
		if err := files.add(ctx, layer); err != nil {
			return nil, err
		}
	}
	subject := firstLine(manifest.Annotations["org.opencontainers.image.revision"])
	return &tree{store: files, root: files.root, subject: subject, size: files.size}, nil
}

// manifest returns an image's manifest. Of an index it takes the first image, since a template has no platform.
func (i *image) manifest(digest string, options ...remote.Option) (*v1.Manifest, error) {
	const maxDepth = 3 // An index may list another index.
	for range maxDepth {
		got, err := remote.Get(i.ref.Context().Digest(digest), options...)
		if err != nil {
			return nil, i.manifestFailed(err)
		}
		if !got.MediaType.IsIndex() {
			return v1.ParseManifest(bytes.NewReader(got.Manifest))
		}
		index, err := v1.ParseIndexManifest(bytes.NewReader(got.Manifest))
		if err != nil {
			return nil, err
		}
		first := slices.IndexFunc(index.Manifests, func(d v1.Descriptor) bool {
			isAttestation := d.Platform != nil && d.Platform.OS == "unknown"
			return !isAttestation
		})
		if first < 0 {
			break
		}
		digest = index.Manifests[first].Digest.String()
	}
	return nil, errNotArchive
}
