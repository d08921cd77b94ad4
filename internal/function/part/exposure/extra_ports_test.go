package exposure

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestExtraPorts(t *testing.T) {
	spec := specOf(t, `service: {type: LoadBalancer, extraPorts: [
		{name: https, port: 443, targetPort: http, nodePort: 30443, appProtocol: https}, {name: stun, port: 3478, protocol: UDP}]}`)
	want := table.Parse[[]corev1.ServicePort](t, `[{name: http, port: 80, targetPort: http, protocol: TCP},
		{name: https, port: 443, targetPort: http, protocol: TCP, nodePort: 30443, appProtocol: https},
		{name: stun, port: 3478, targetPort: 3478, protocol: UDP}]`)
	portsOf := func(service plan.Desired) []corev1.ServicePort { return service.Object.(*corev1.Service).Spec.Ports }
	pods := &metav1.LabelSelector{}

	table.Check(t, "They follow Coder's own.", want, portsOf(buildService(spec, &Decision{}, pods)))
	table.Check(t, "The provider needs none.", want[:1], portsOf(buildBootstrapService(spec, pods)))
	want[1].NodePort = 0
	table.Check(t, "A closed Service has no node port.", want, portsOf(buildService(spec, &Decision{Closed: &plan.Cause{}}, pods)))
}

func TestValidateExtraPorts(t *testing.T) {
	const first = "spec.service.extraPorts[0]"
	for fields, want := range map[string]string{
		"service: {extraPorts: [{name: https, port: 443, targetPort: http}]}":                       "none",
		"service: {extraPorts: [{name: a, port: 80, protocol: UDP}]}":                               "none",
		"service: {extraPorts: [{name: a, port: 80}]}":                                              first + ".port",
		"service: {extraPorts: [{name: a, port: 81}, {name: b, port: 81}]}":                         "spec.service.extraPorts[1].port",
		"service: {extraPorts: [{name: http, port: 81}]}":                                           first + ".name",
		"service: {extraPorts: [{name: http-next, port: 81}]}":                                      first + ".name",
		"service: {extraPorts: [{name: My Port, port: 81}]}":                                        first + ".name",
		"service: {extraPorts: [{name: https, port: 81}]}, tls: {secretNames: [a]}":                 first + ".name",
		"service: {extraPorts: [{name: a, port: 81, targetPort: '8080'}]}":                          first + ".targetPort",
		"service: {extraPorts: [{name: a, port: 81, targetPort: 70000}]}":                           first + ".targetPort",
		"service: {extraPorts: [{name: a, port: 81, appProtocol: a b}]}":                            first + ".appProtocol",
		"service: {type: NodePort, httpNodePort: 9, extraPorts: [{name: a, port: 1, nodePort: 9}]}": first + ".nodePort",
	} {
		checker := &check.Checker{}
		Validate(checker, new(specOf(t, "{"+fields+"}").Address))
		table.Check(t, fields, want, table.Field(checker.Err()))
	}
}

func TestWithdrawExtraPort(t *testing.T) {
	before := buildService(specOf(t, "service: {type: LoadBalancer, extraPorts: [{name: a, port: 81}, {name: b, port: 82}]}"),
		&Decision{}, &metav1.LabelSelector{})
	service := before.Object.(*corev1.Service)
	service.Annotations = before.Annotations
	service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: "foreign", Port: 83})
	entrances := Entrances{Service: &ComposedService{Spec: service.Spec, ExtraPorts: readExtraPorts(service)}}

	spec := specOf(t, "service: {type: LoadBalancer, extraPorts: [{name: b, port: 82}, {name: c, port: 84}]}")
	withdrawal := Withdraw(spec, entrances)
	table.Check(t, "It says what is open.", []string{`Service "coder" still serves on port 81`}, withdrawal.Open)
	held := withdrawal.Apply(spec, []plan.Desired{before})[0].Object.(*corev1.Service)
	table.Check(t, "The dropped port goes at once, and the new one waits.", []string{"80/TCP", "82/TCP", "83/TCP"}, portKeys(held.Spec.Ports))
}

func TestRefuseAdoptedType(t *testing.T) {
	for reason, tc := range map[string]struct {
		adopted    corev1.ServiceType
		spec, want string
	}{
		"a default doesn't close a load balancer": {corev1.ServiceTypeLoadBalancer, "", "spec.service.type"},
		"nor a node port":                         {corev1.ServiceTypeNodePort, "service: {port: 80}", "spec.service.type"},
		"the user may":                            {corev1.ServiceTypeLoadBalancer, "service: {type: ClusterIP}", "none"},
		"an inner Service loses nothing":          {corev1.ServiceTypeClusterIP, "", "none"},
	} {
		service := &corev1.Service{Spec: corev1.ServiceSpec{Type: tc.adopted}}
		facts := &Facts{ServiceFacts: readService(service, plan.Existing{}, true)}
		table.Check(t, reason, tc.want, table.Field(refuseAdoptedType(specOf(t, tc.spec), facts)))
	}
}
