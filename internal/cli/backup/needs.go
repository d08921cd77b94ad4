package backup

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

var (
	// referrers are the kinds that may name what only the defaults of a Composition ask for.
	referrers = []metav1.TypeMeta{
		k8s.Deployments.TypeMeta, providerkind.Licenses.TypeMeta, providerkind.Templates.TypeMeta,
		status.Ingresses.TypeMeta, status.ListenerSets.TypeMeta,
	}
	// references find, by kind, the paths at which our types and those of Kubernetes name an object.
	references = map[string]*regexp.Regexp{
		"Secret":    regexp.MustCompile(`(?i)(secret(s|Ref|KeyRef)?|certificateRefs)\.name$|secretNames?$`),
		"ConfigMap": regexp.MustCompile(`configMap(Ref|KeyRef)?\.name$`),
	}
)

// needs lists the Secrets and ConfigMaps that a manifest refers to and no controller will write, each as "KIND NAME".
// With an error it returns those that it could find.
func (s *source) needs(ctx context.Context, o *manifest.Object) ([]string, error) {
	needed := sets.New[string]()
	collectReferences(needed, "", o.Object["spec"])
	for _, ref := range s.cluster.Spec.ImagePullSecrets {
		needed.Insert("Secret " + ref.Name)
	}
	var firstErr error
	for _, kind := range referrers {
		objects, err := s.composed(ctx, kind)
		firstErr = cmp.Or(firstErr, err)
		for _, referrer := range objects {
			collectReferences(needed, "", referrer.Object["spec"])
		}
	}

	// cert-manager writes the Secret of each Certificate, and CloudNativePG that with the database's password.
	certificates, err := s.composed(ctx, status.Certificates.TypeMeta)
	firstErr = cmp.Or(firstErr, err)
	for _, certificate := range certificates {
		needed.Delete("Secret " + manifest.String(certificate, "spec", "secretName"))
	}
	needed.Delete("Secret " + s.cluster.Name + "-app")

	// The Secret with an owner's credentials may not exist yet, so its line says what to put into it.
	needs := sets.List(needed)
	if i := slices.Index(needs, "Secret "+ownerSecret(o)); i >= 0 && s.operatorSecret() != "" {
		needs[i] += fmt.Sprintf(msgOperator, s.operatorSecret())
	}
	return needs, firstErr
}

// composed returns the control plane's objects of a kind, without a Go type.
func (s *source) composed(ctx context.Context, kind metav1.TypeMeta) ([]*manifest.Object, error) {
	return status.Composed(ctx, s.ControlPlane, k8s.Kind[manifest.Object]{TypeMeta: kind})
}

// collectReferences adds the Secrets and ConfigMaps that are named at or below a path. It goes by the names of fields,
// so that a new reference in the spec needs no code here.
func collectReferences(into sets.Set[string], path string, node any) {
	switch node := node.(type) {
	case manifest.Fields:
		for key, child := range node {
			collectReferences(into, path+"."+key, child)
		}
	case []any:
		for _, item := range node {
			collectReferences(into, path, item)
		}
	case string:
		if len(validation.IsDNS1123Subdomain(node)) > 0 {
			return // It can't be the name of an object.
		}
		for kind, reference := range references {
			if reference.MatchString(path) {
				into.Insert(kind + " " + node)
			}
		}
	}
}
