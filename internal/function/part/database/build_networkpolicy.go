package database

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// These are the ports of an instance. CloudNativePG asks it for its status on the second.
const (
	portPostgres = 5432
	portStatus   = 8000
	portMetrics  = 9187
)

var networkPolicies = k8s.NewKind[networkingv1.NetworkPolicy]("networking.k8s.io/v1", "NetworkPolicy")

// Isolate returns the NetworkPolicy of the database, if it is to have one. coder selects the server's pods, and
// others select any further clients.
func Isolate(
	spec Spec, decision *Decision, coder *metav1.LabelSelector, others ...*metav1.LabelSelector,
) []plan.Desired {
	if !spec.Isolated || decision.Cluster == nil || decision.Cluster.Taken {
		return nil
	}
	// A clone's name isn't known here, so every pod that clones is let in. It still needs the Cluster's own certificate.
	clients := append([]*metav1.LabelSelector{coder, labelled(cnpg.LabelJobRole, "pgbasebackup")}, others...)
	isolation := networkPolicy(spec, spec.name(), clients...)
	if spec.scraped() {
		isolation.Spec.Ingress = append(isolation.Spec.Ingress, allow(portMetrics))
	}
	return []plan.Desired{spec.data(spec.policyKey(spec.name()), isolation)}
}

// networkPolicy lets nobody reach a Cluster but its own pods, CloudNativePG, and some clients in its namespace.
func networkPolicy(spec Spec, cluster string, clients ...*metav1.LabelSelector) *networkingv1.NetworkPolicy {
	own := networkingv1.NetworkPolicyPeer{PodSelector: labelled(cnpg.LabelCluster, cluster)}
	peers := []networkingv1.NetworkPolicyPeer{own}
	for _, client := range clients {
		peers = append(peers, networkingv1.NetworkPolicyPeer{PodSelector: client})
	}
	operator := networkingv1.NetworkPolicyPeer{
		PodSelector: labelled("app.kubernetes.io/name", "cloudnative-pg"),
		// This selects every namespace. An empty selector would too, but is dropped on its way to Crossplane.
		NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpExists},
		}},
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   networkPolicies.TypeMeta,
		ObjectMeta: spec.meta(cluster),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *own.PodSelector,
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress: []networkingv1.NetworkPolicyIngressRule{
				allow(portPostgres, peers...),
				allow(portStatus, own, operator),
			},
		},
	}
}

// allow opens a port to some peers, or to everyone if there are none.
func allow(port int32, from ...networkingv1.NetworkPolicyPeer) networkingv1.NetworkPolicyIngressRule {
	opened := networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}
	return networkingv1.NetworkPolicyIngressRule{From: from, Ports: []networkingv1.NetworkPolicyPort{opened}}
}

func labelled(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}
