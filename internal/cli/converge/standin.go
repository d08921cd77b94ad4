package converge

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	kindSecret    = "Secret"
	kindConfigMap = "ConfigMap"
)

// urlPlaceholders are for the variables that the function parses, and would refuse a plain placeholder in.
var urlPlaceholders = map[string]string{
	"CODER_PG_CONNECTION_URL":   "postgresql://placeholder.invalid/coder",
	"CODER_ACCESS_URL":          "https://placeholder.invalid",
	"CODER_PRIMARY_ACCESS_URL":  "https://placeholder.invalid",
	"CODER_WILDCARD_ACCESS_URL": "*.placeholder.invalid",
}

// A source is a Secret or a ConfigMap that a composed object refers to.
type source struct{ kind, namespace, name string }

// sources has the data that each source must hold.
type sources map[source]map[string]string

// standIns makes up each Secret and ConfigMap that the composed objects can't do without, in the order of their names.
func standIns(composed []*manifest.Object) ([]*manifest.Object, error) {
	needed := sources{}
	// If two kinds want the same key of a Secret, the later one decides its value.
	for _, reader := range []struct {
		kind string
		add  func(*manifest.Object) error
	}{
		{"Deployment", needed.addDeployment},
		{"Ingress", needed.addIngress},
		{"ObjectStore", needed.addObjectStore},
	} {
		for _, object := range composed {
			if object.GetKind() != reader.kind {
				continue
			}
			if err := reader.add(object); err != nil {
				return nil, err
			}
		}
	}
	return needed.objects(), nil
}

func (s sources) objects() []*manifest.Object {
	var all []*manifest.Object
	for source, data := range s {
		if source.kind == kindSecret {
			all = append(all, newSecret(source.namespace, source.name, data))
		} else {
			all = append(all, newConfigMap(source.namespace, source.name, data))
		}
	}
	slices.SortFunc(all, func(a, b *manifest.Object) int { return strings.Compare(manifest.Name(a), manifest.Name(b)) })
	return all
}

// add notes that a source must exist and hold some data. A reference with no name refers to nothing.
func (s sources) add(kind, namespace, name string, data map[string]string) {
	if name == "" {
		return
	}
	key := source{kind: kind, namespace: namespace, name: name}
	if s[key] == nil {
		s[key] = map[string]string{}
	}
	maps.Copy(s[key], data)
}

// addIngress adds the certificates that an Ingress serves.
func (s sources) addIngress(object *manifest.Object) error {
	var ingress networkingv1.Ingress
	if err := manifest.Decode(object, &ingress); err != nil {
		return err
	}
	for _, tls := range ingress.Spec.TLS {
		certificate, err := keyPair(tls.Hosts)
		if err != nil {
			return err
		}
		s.add(kindSecret, ingress.Namespace, tls.SecretName, certificate)
	}
	return nil
}

// addObjectStore adds the certificate authority of the store that holds the database's backups.
func (s sources) addObjectStore(store *manifest.Object) error {
	name := manifest.String(store, "spec", "configuration", "endpointCA", "name")
	key := manifest.String(store, "spec", "configuration", "endpointCA", "key")
	s.add(kindSecret, store.GetNamespace(), name, placeholders(key))
	return nil
}

// addDeployment adds what the pods take their variables from, and what they mount.
func (s sources) addDeployment(object *manifest.Object) error {
	var deployment appsv1.Deployment
	if err := manifest.Decode(object, &deployment); err != nil {
		return err
	}
	pod := deployment.Spec.Template.Spec
	containers := slices.Concat(pod.InitContainers, pod.Containers)

	var hosts []string
	for _, container := range containers {
		s.addEnv(deployment.Namespace, container)
		hosts = append(hosts, publicHosts(container.Env)...)
	}

	// Any mounted source may be the pods' certificate, so each gets one beside the keys that are named.
	certificate, err := keyPair(hosts)
	if err != nil {
		return err
	}
	for _, volume := range pod.Volumes {
		for _, mounted := range mountedSources(volume) {
			if !required(mounted.optional) {
				continue
			}
			keys := subPaths(containers, volume.Name)
			for _, item := range mounted.items {
				keys = append(keys, item.Key)
			}
			s.add(mounted.kind, deployment.Namespace, mounted.name, placeholders(keys...))
			s.add(mounted.kind, deployment.Namespace, mounted.name, certificate)
		}
	}
	return nil
}

func (s sources) addEnv(namespace string, container corev1.Container) {
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			continue
		}
		value := cmp.Or(urlPlaceholders[variable.Name], placeholder)
		if ref := variable.ValueFrom.SecretKeyRef; ref != nil && required(ref.Optional) {
			s.add(kindSecret, namespace, ref.Name, map[string]string{ref.Key: value})
		}
		if ref := variable.ValueFrom.ConfigMapKeyRef; ref != nil && required(ref.Optional) {
			s.add(kindConfigMap, namespace, ref.Name, map[string]string{ref.Key: value})
		}
	}
	for _, from := range container.EnvFrom {
		if ref := from.SecretRef; ref != nil && required(ref.Optional) {
			s.add(kindSecret, namespace, ref.Name, nil)
		}
		if ref := from.ConfigMapRef; ref != nil && required(ref.Optional) {
			s.add(kindConfigMap, namespace, ref.Name, nil)
		}
	}
}

func required(optional *bool) bool { return !ptr.Deref(optional, false) }

// A mountedSource is what Kubernetes' four ways to mount a Secret or a ConfigMap have in common.
type mountedSource struct {
	kind, name string
	items      []corev1.KeyToPath
	optional   *bool
}

func mountedSources(volume corev1.Volume) []mountedSource {
	var all []mountedSource
	if secret := volume.Secret; secret != nil {
		all = append(all, mountedSource{kindSecret, secret.SecretName, secret.Items, secret.Optional})
	}
	if configMap := volume.ConfigMap; configMap != nil {
		all = append(all, mountedSource{kindConfigMap, configMap.Name, configMap.Items, configMap.Optional})
	}
	if volume.Projected == nil {
		return all
	}
	for _, projection := range volume.Projected.Sources {
		if secret := projection.Secret; secret != nil {
			all = append(all, mountedSource{kindSecret, secret.Name, secret.Items, secret.Optional})
		}
		if configMap := projection.ConfigMap; configMap != nil {
			all = append(all, mountedSource{kindConfigMap, configMap.Name, configMap.Items, configMap.Optional})
		}
	}
	return all
}

// subPaths returns the single files that containers mount from a volume. Each is a key of the volume's source.
func subPaths(containers []corev1.Container, volume string) []string {
	var paths []string
	for _, container := range containers {
		for _, mount := range container.VolumeMounts {
			if mount.Name == volume && mount.SubPath != "" {
				paths = append(paths, mount.SubPath)
			}
		}
	}
	return paths
}

// publicHosts returns the names that a certificate for Coder must cover.
func publicHosts(env []corev1.EnvVar) []string {
	var hosts []string
	for _, variable := range env {
		value := strings.ToLower(cmp.Or(variable.Value, urlPlaceholders[variable.Name]))
		switch variable.Name {
		case "CODER_ACCESS_URL":
			if accessURL, err := url.Parse(value); err == nil {
				hosts = append(hosts, accessURL.Hostname())
			}
		case "CODER_WILDCARD_ACCESS_URL":
			// Coder allows *-apps.example.com:8443, but a certificate's wildcard is a whole label and has no port.
			_, domain, _ := strings.Cut(value, ".")
			domain, _, _ = strings.Cut(domain, ":")
			hosts = append(hosts, "*."+domain)
		}
	}
	return hosts
}
