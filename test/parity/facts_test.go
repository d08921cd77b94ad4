package parity

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// implied are the facts that hold whether or not they are written: Kubernetes' defaults, and one each of Gateway API and Coder.
var implied = []string{
	"Service.spec.sessionAffinity=None",
	"Service.spec.externalTrafficPolicy=Cluster",
	"ListenerSet.spec.listeners[https].tls.mode=Terminate",
	"Deployment.spec.template.spec.restartPolicy=Always",
	"Deployment.spec.template.spec.containers[coder].env[KUBE_POD_IP].valueFrom.fieldRef.apiVersion=v1",
	"Deployment.spec.template.spec.containers[coder].env[CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE].value=true",
}

// facts returns every field of the objects as path=value. Roles and bindings count by what they grant.
func facts(t *testing.T, objects []*manifest.Object) sets.Set[string] {
	t.Helper()
	all := sets.New[string]()
	for _, o := range objects {
		path := o.GetKind()
		switch typed := typed(t, o).(type) {
		case *rbacv1.Role:
		case *rbacv1.RoleBinding:
			role := manifest.Find(objects, manifest.New(o.GetAPIVersion(), typed.RoleRef.Kind, o.GetNamespace(), typed.RoleRef.Name))
			if role == nil {
				t.Fatalf("%s names no Role", manifest.Name(o))
			}
			grants(t, all, typed, role)
		default:
			// Through the Go type, so that 2000m is 2, and a key that the API server would drop is gone.
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
			must(t, err)
			delete(fields, "status")
			delete(fields["metadata"].(map[string]any), "ownerReferences")
			delete(fields["metadata"].(map[string]any), "generateName")
			if path == "ConfigMap" || path == "HTTPRoute" {
				path += "[" + o.GetName() + "]"
			}
			flatten(all, path, fields)
		}
	}
	return all.Delete(implied...)
}

func typed(t *testing.T, o *manifest.Object) runtime.Object {
	t.Helper()
	if !scheme.Scheme.Recognizes(o.GroupVersionKind()) {
		return o.DeepCopy()
	}
	into, err := scheme.Scheme.New(o.GroupVersionKind())
	must(t, err)
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, into))
	return into
}

func grants(t *testing.T, into sets.Set[string], binding *rbacv1.RoleBinding, role *manifest.Object) {
	t.Helper()
	for _, s := range binding.Subjects {
		if s.Namespace == "" {
			s.Namespace = binding.Namespace
		}
		for _, rule := range typed(t, role).(*rbacv1.Role).Rules {
			into.Insert(fmt.Sprintf("Grant.%s to %s %s/%s=%s", binding.Namespace, s.Kind, s.Namespace, s.Name, &rule))
		}
	}
}

func flatten(into sets.Set[string], path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, child := range value {
			flatten(into, path+"."+key, child)
		}
	case []any:
		for i, item := range value {
			key := fmt.Sprint(i)
			fields, _ := item.(map[string]any)
			// Init containers run in their order. Other named entries have none that matters.
			if name, ok := fields["name"].(string); ok && !strings.HasSuffix(path, ".initContainers") {
				key = name
				delete(fields, "name")
				if len(fields) == 0 {
					item = "present"
				}
			} else if fields["topologyKey"] != nil && fields["whenUnsatisfiable"] != nil {
				key = fmt.Sprint(fields["topologyKey"], " ", fields["whenUnsatisfiable"])
			}
			flatten(into, path+"["+key+"]", item)
		}
	default:
		into.Insert(fmt.Sprint(path, "=", value))
	}
}
