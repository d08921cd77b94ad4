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
	if err != nil || ref.Context().RegistryStr() == "" || strings.Contains(location, "//") ||
		slices.Contains(strings.Split(ref.Context().RepositoryStr(), "/"), "..") {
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

// session is kept, so that a look-up needs no new handshake and token. It renews its token by itself.
func (i *image) session(ctx context.Context) (remote.Option, error) {
	t, err := i.sessions.get(ctx, i.key, freshness{forever: true}, i.signIn)
	return remote.WithTransport(t), err
}

func (i *image) signIn(ctx context.Context) (http.RoundTripper, int, error) {
	auth, err := i.credentials()
	if err != nil {
		return nil, 0, err
	}
	base, err := newTransport(i.dial, i.secret, i.vet)
	if err != nil {
		return nil, 0, err
	}
	size := 16 << 10
	for _, value := range i.secret {
		size += len(value)
	}
	repo := i.ref.Context()
	t, err := registry.NewWithContext(ctx, repo.Registry, auth, base, []string{repo.Scope(registry.PullScope)})
	return t, size, err
}

// vet lets only a blob come from elsewhere, since the manifest has its digest. Plain HTTP is for a registry that the
// library takes for a local one, and never with a Secret.
func (i *image) vet(req *http.Request) error {
	if req.URL.Scheme != "https" && (len(i.secret) > 0 || i.ref.Context().Scheme() != "http") {
		return errPlainHTTP
	}
	first := firstRequest(req).URL
	if path.Base(path.Dir(first.Path)) == "manifests" && (req.URL.Host != first.Host || req.URL.Path != first.Path) {
		return errRedirect
	}
	return nil
}

const dockerConfigKey = ".dockerconfigjson"

// credentials are those of the longest entry that names the registry, or a part of the repository's path in it.
func (i *image) credentials() (authn.Authenticator, error) {
	var config struct{ Auths map[string]authn.AuthConfig }
	if data := i.secret[dockerConfigKey]; len(data) > 0 && json.Unmarshal(data, &config) != nil {
		return nil, errBadDockerConfig
	}
	auth, longest := authn.Anonymous, 0
	for _, entry := range slices.Sorted(maps.Keys(config.Auths)) {
		prefix := strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(entry, "https://"), "http://"), "/")
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "/v1"), "/v2") + "/"
		if strings.HasPrefix(prefix, "docker.io/") {
			prefix = "index." + prefix
		}
		if strings.HasPrefix(i.ref.Context().Name()+"/", prefix) && len(prefix) > longest {
			auth, longest = authn.FromConfig(config.Auths[entry]), len(prefix)
		}
	}
	return auth, nil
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
		return "", i.failed(err)
	}
	manifest, err := remote.Get(i.ref, session, remote.WithContext(ctx))
	if err != nil {
		return "", i.failed(err)
	}
	return manifest.Digest.String(), nil
}

// failed handles an error over a manifest.
func (i *image) failed(err error) error {
	if reply, ok := errors.AsType[*registry.Error](err); ok && reply.StatusCode == http.StatusNotFound {
		return noImage(i.ref.Identifier())
	}
	// The registry may have changed how it authenticates.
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
	for range 3 {
		got, err := remote.Get(i.ref.Context().Digest(digest), options...)
		if err != nil {
			return nil, i.failed(err)
		}
		if !got.MediaType.IsIndex() {
			return v1.ParseManifest(bytes.NewReader(got.Manifest))
		}
		index, err := v1.ParseIndexManifest(bytes.NewReader(got.Manifest))
		if err != nil {
			return nil, err
		}
		first := slices.IndexFunc(index.Manifests, func(d v1.Descriptor) bool {
			return d.Platform == nil || d.Platform.OS != "unknown" // Which marks an attestation.
		})
		if first < 0 {
			break
		}
		digest = index.Manifests[first].Digest.String()
	}
	return nil, errNotArchive
}
