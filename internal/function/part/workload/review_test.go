package workload

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/table"
)

// TestReviewAgreesWithKubernetes gives each spec to the review, and its pod to a real API server. So a rule here can't
// drift from the one that it stands for.
func TestReviewAgreesWithKubernetes(t *testing.T) {
	const (
		nodes   = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
		apart   = "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
		spread  = "topologySpreadConstraints: [{labelSelector: {}, "
		volume  = "volumes: [{name: a, emptyDir: {}}], "
		initial = "initContainers: [{name: a, image: a, "
	)
	// These have the end of the field that the first fault names, or "" if both must take the spec.
	cases := map[string]string{
		"resources: {limits: {cpu: 2, memory: 4Gi, nvidia.com/gpu: 1}, requests: {cpu: 0, ephemeral-storage: 1Gi}}": "",
		"resources: {limits: {mem: 1Gi}}":            "limits.mem",
		"resources: {requests: {storage: 1Gi}}":      "requests.storage",
		"resources: {requests: {cpu: -1}}":           "requests.cpu",
		"resources: {requests: {nvidia.com/gpu: 1}}": "gpu",

		"nodeSelector: {kubernetes.io/os: linux, a: ''}": "",
		"nodeSelector: {'a b': c}":                       "nodeSelector",
		"nodeSelector: {a: 'b,c'}":                       "nodeSelector",

		"tolerations: [{operator: Exists}, {key: a, value: b, effect: NoExecute, tolerationSeconds: 1}]": "",
		"tolerations: [{key: a, operator: Exists, value: b}]":                                            "tolerations[0]",
		"tolerations: [{effect: NoSchedule}]":                                                            "tolerations[0]",
		"tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 1}]":                              "tolerations[0]",
		"tolerations: [{key: a, operator: Equals}]":                                                      "operator",
		"tolerations: [{key: a, effect: noschedule}]":                                                    "effect",
		"tolerations: [{key: 'a=b:NoSchedule'}]":                                                         "key",

		nodes + "[{matchExpressions: [{key: a, operator: In, values: [b]}]}]}}}":    "",
		nodes + "[{matchExpressions: [{key: a, operator: Equal, values: [b]}]}]}}}": "Execution",
		nodes + "[{matchExpressions: [{key: a, operator: In}]}]}}}":                 "Execution",
		nodes + "[]}}}": "Execution",

		apart + "[{weight: 100, podAffinityTerm: {topologyKey: a, labelSelector: {matchLabels: {a: b}}}}]}}":                         "",
		apart + "[{weight: 101, podAffinityTerm: {topologyKey: a}}]}}":                                                               "weight",
		apart + "[{weight: 1, podAffinityTerm: {topologyKey: ''}}]}}":                                                                "topologyKey",
		apart + "[{weight: 1, podAffinityTerm: {topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: Equal}]}}}]}}": "operator",

		spread + "maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, minDomains: 2}]":  "",
		spread + "maxSkew: 0, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]":                 "maxSkew",
		spread + "maxSkew: 1, topologyKey: a, whenUnsatisfiable: Never}]":                         "whenUnsatisfiable",
		spread + "maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}]": "minDomains",

		"volumeMounts: [{name: b, mountPath: /b}], volumes: [{name: a}, {name: b, secret: {secretName: a.b, defaultMode: 0644, items: [{key: a, path: b/c}]}}]": "",
		"volumes: [{name: my_data, emptyDir: {}}]":                                      "name",
		"volumes: [{name: a, emptyDir: {}, secret: {secretName: a}}]":                   "volumes[0]",
		"volumes: [{name: a, secret: {}}]":                                              "secretName",
		"volumes: [{name: a, configMap: {name: a, defaultMode: 644}}]":                  "defaultMode",
		"volumes: [{name: a, configMap: {name: a, items: [{key: a, path: /etc/a}]}}]":   "path",
		volume + "volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /a}]":   "mountPath",
		volume + "volumeMounts: [{name: a, mountPath: /a, subPath: /b}]":                "subPath",
		volume + "volumeMounts: [{name: a, mountPath: /a, subPath: b, subPathExpr: c}]": "volumeMounts[0]",

		`extraEnv: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a']"}}}]`: "",
		"extraEnv: [{name: A, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]":           "fieldPath",
		"extraEnv: [{name: A, valueFrom: {}}]":                                              "valueFrom",
		"extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: My_Secret, key: a}}}]":       "name",
		"extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: a, key: 'a b'}}}]":           "key",
		"envFrom: [{secretRef: {name: other/a}}]":                                           "name",

		initial + "restartPolicy: Always, readinessProbe: {exec: {command: [a]}}, volumeMounts: [{name: coder-tmp, mountPath: /a}]}]": "",
		initial + "volumeMounts: [{name: ca-cert-a, mountPath: /a}]}], certs: {secrets: [{name: a}]}":                                 "",
		initial + "readinessProbe: {exec: {command: [a]}}}]":                                                                          "initContainers[0]",
		initial + "volumeMounts: [{name: a, mountPath: /a}]}]":                                                                        "volumeMounts[0].name",
		initial + "ports: [{containerPort: 1, name: a-name-that-is-too-long}]}]":                                                      "ports[0].name",
		"initContainers: [{name: coder, image: a}]":                                                                                   "name",
		"initContainers: [{name: a}]":                                                                                                 "image",

		"securityContext: {runAsUser: 0, privileged: true}":                              "",
		"securityContext: {privileged: true, allowPrivilegeEscalation: false}":           "securityContext",
		"securityContext: {seccompProfile: {type: runtime/default}}":                     "type",
		"podSecurityContext: {seccompProfile: {type: Localhost}}":                        "seccompProfile",
		"podSecurityContext: {fsGroup: -1}":                                              "podSecurityContext",
		"podSecurityContext: {fsGroupChangePolicy: OnRootMisMatch}":                      "fsGroupChangePolicy",
		"lifecycle: {preStop: {sleep: {seconds: 10}}}":                                   "",
		"lifecycle: {preStop: {}}":                                                       "preStop",
		"lifecycle: {preStop: {sleep: {seconds: 10}}}, terminationGracePeriodSeconds: 9": "seconds",

		"hostAliases: [{ip: '2001:db8::1', hostnames: [a.example.com]}]":     "",
		"hostAliases: [{ip: a.example.com, hostnames: [b]}]":                 "ip",
		"hostAliases: [{ip: 192.0.2.1, hostnames: ['*.example.com']}]":       "hostnames[0]",
		"dnsConfig: {nameservers: ['192.0.2.1:53']}":                         "nameservers[0]",
		"dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3, '::1']}": "nameservers",
	}

	server, err := fixture.StartAPIServer()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	kube, err := client.New(server.Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}

	for text, want := range cases {
		spec := Server.Spec(table.XR, new(table.Parse[v1alpha1.Workload](t, "{"+text+"}")))
		review := &check.Review{}
		Review(review, spec, func(...string) bool { return true })
		field, _, _ := strings.Cut(strings.Join(review.Faults, ""), ": ")
		if !strings.HasSuffix(field, want) || want == "" && len(review.Faults)+len(review.Doubts) > 0 {
			t.Errorf("%s: want a fault in %q, got %+v", text, want, review)
		}

		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "coder", Namespace: metav1.NamespaceDefault},
			Spec:       podSpec(spec, Additions{Image: DefaultImage}, corev1.Container{Env: spec.ExtraEnv}, &metav1.LabelSelector{}),
		}
		if err := kube.Create(t.Context(), pod, client.DryRunAll); (err != nil) != (want != "") {
			t.Errorf("%s: the review finds %q, but the API server says: %v", text, review.Faults, err)
		}
	}
}
