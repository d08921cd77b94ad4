package main

import "testing"

// TestPodFields follows each field that all workloads share to its place, for each of them.
func TestPodFields(t *testing.T) {
	const fields = `image: 'coder:v2.25.0', imagePullPolicy: Always, imagePullSecrets: [{name: pull}], replicas: 2,
		extraArgs: ['--note=a b; $c'], extraEnv: [{name: A, value: a}], envFrom: [{secretRef: {name: s}}],
		resources: {limits: {memory: 1Gi}}, securityContext: {readOnlyRootFilesystem: true}, podSecurityContext: {fsGroup: 7},
		volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /v}], initContainers: [{name: first, image: busybox}],
		lifecycle: {preStop: {sleep: {seconds: 3}}}, certs: {secrets: [{name: s, key: ca}]},
		nodeSelector: {pool: a}, tolerations: [{key: t, operator: Exists}], affinity: {podAntiAffinity: {}},
		topologySpreadConstraints: [{maxSkew: 2, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}], priorityClassName: high,
		labels: {a: deployment}, annotations: {b: deployment}, podLabels: {a: pod}, podAnnotations: {b: pod},
		terminationGracePeriodSeconds: 0, serviceAccount: {name: own, labels: {a: account}, annotations: {b: account}},
		metrics: {enabled: true, serviceMonitor: {interval: 7s}}, restartOnSecretChange: false`

	for kind, w := range map[string]struct{ name, spec string }{
		controlPlane:       {"coder", external},
		"WorkspaceProxy":   {"wsproxy-coder", directToken},
		"CoderProvisioner": {"provisioner-coder", "coderURL: 'https://a.example.com', key: {secretName: token, secretKey: token}"},
	} {
		deployment := "Deployment/" + w.name + " "
		tell(t, kind, map[string]story{kind: {
			reason: "Each field should reach its object.",
			spec:   "{" + w.spec + ", " + fields + "}",
			steps: []step{
				after(ownDatabase, put(secret("token", "token", canary)), put(secret("s", "ca", canary))).expect(facts{
					"Ready": "true",

					deployment + "spec.replicas":                        "2",
					deployment + "metadata.labels.a":                    "deployment",
					deployment + "metadata.annotations.b":               "deployment",
					deployment + "spec.template.metadata.labels.a":      "pod",
					deployment + "spec.template.metadata.annotations.b": "pod",

					"pod containers[0].image":           "coder:v2.25.0",
					"pod containers[0].imagePullPolicy": "Always",
					"pod containers[0].args":            `~,"--note=a b; $c"]`,
					"pod containers[0].envFrom":         `[{"secretRef":{"name":"s"}}]`,
					"pod containers[0].resources":       `{"limits":{"memory":"1Gi"}}`,
					"pod containers[0].lifecycle":       `{"preStop":{"sleep":{"seconds":3}}}`,
					"pod containers[0].volumeMounts[0]": `~"mountPath":"/etc/ssl/certs/s.crt"`,
					"pod containers[0].volumeMounts":    `~{"mountPath":"/v","name":"v"}`,
					"env A":                             "a",

					"pod containers[0].securityContext.readOnlyRootFilesystem": "true",
					"pod containers[0].securityContext.runAsUser":              absent,

					"pod imagePullSecrets":              `[{"name":"pull"}]`,
					"pod securityContext":               `{"fsGroup":7}`,
					"pod volumes":                       `~{"emptyDir":{},"name":"v"}`,
					"pod initContainers[0].name":        "first",
					"pod nodeSelector":                  `{"pool":"a"}`,
					"pod tolerations":                   `[{"key":"t","operator":"Exists"}]`,
					"pod affinity":                      `{"podAntiAffinity":{}}`,
					"pod topologySpreadConstraints":     `[{"maxSkew":2,"topologyKey":"rack","whenUnsatisfiable":"DoNotSchedule"}]`,
					"pod priorityClassName":             "high",
					"pod terminationGracePeriodSeconds": "0",
					"pod serviceAccountName":            "own",

					"ServiceAccount/own metadata.labels.a":      "account",
					"ServiceAccount/own metadata.annotations.b": "account",

					"PodDisruptionBudget/" + w.name:                            "exists",
					"Service/" + w.name + "-metrics":                           "exists",
					"ServiceMonitor/" + w.name + " spec.endpoints[0].interval": "7s",
				}),
				after(put(secret("s", "ca", canary+"2"))).expect(facts{"rollouts": "1"}),
			},
		}})
	}
}
