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

// needs names the Secrets and ConfigMaps that no controller will write for a manifest. After an error there may be
// more. operator is the Secret that the provider keeps, if any.
func (s *source) needs(ctx context.Context, o *manifest.Object, operator string) (_ []string, failure error) {
	all := sets.New[string]()
	collect(all, "", o.Object["spec"])
	for _, ref := range s.cluster.Spec.ImagePullSecrets {
		all.Insert("Secret " + ref.Name)
	}
	composed := func(kind metav1.TypeMeta) []*manifest.Object {
		objects, err := status.Composed(ctx, s.ControlPlane, k8s.Kind[manifest.Object]{TypeMeta: kind})
		failure = cmp.Or(failure, err)
		return objects
	}
	for _, kind := range referrers {
		for _, referrer := range composed(kind) {
			collect(all, "", referrer.Object["spec"])
		}
	}
	for _, c := range composed(status.Certificates.TypeMeta) {
		all.Delete("Secret " + manifest.String(c, "spec", "secretName"))
	}
	all.Delete("Secret " + s.cluster.Name + "-app")

	needs := sets.List(all)
	if i := slices.Index(needs, "Secret "+ownerSecret(o)); i >= 0 && operator != "" {
		needs[i] += fmt.Sprintf(msgOperator, operator)
	}
	return needs, failure
}

// collect goes by the names of fields, so that a new reference needs no code here.
func collect(into sets.Set[string], path string, node any) {
	switch node := node.(type) {
	case manifest.Fields:
		for key, child := range node {
			collect(into, path+"."+key, child)
		}
	case []any:
		for _, item := range node {
			collect(into, path, item)
		}
	case string:
		for kind, reference := range references {
			if reference.MatchString(path) && len(validation.IsDNS1123Subdomain(node)) == 0 {
				into.Insert(kind + " " + node)
			}
		}
	}
}
