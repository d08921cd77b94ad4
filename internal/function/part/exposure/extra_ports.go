package exposure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/check"
)

// extraPorts returns the spec's further ports, as a Service of some type may have them.
func extraPorts(spec Spec, serviceType corev1.ServiceType) []corev1.ServicePort {
	var ports []corev1.ServicePort
	for _, extra := range spec.service().ExtraPorts {
		port := corev1.ServicePort{
			Name:       extra.Name,
			Port:       int32(extra.Port),
			TargetPort: ptr.Deref(extra.TargetPort, intstr.FromInt32(int32(extra.Port))),
			Protocol:   cmp.Or(extra.Protocol, corev1.ProtocolTCP),
		}
		if extra.AppProtocol != "" {
			port.AppProtocol = &extra.AppProtocol
		}
		if serviceType != corev1.ServiceTypeClusterIP {
			port.NodePort = int32(ptr.Deref(extra.NodePort, 0))
		}
		ports = append(ports, port)
	}
	return ports
}

// portKey is what tells the ports of a Service apart, such as 443/TCP.
func portKey(port corev1.ServicePort) string {
	return fmt.Sprintf("%d/%s", port.Port, cmp.Or(port.Protocol, corev1.ProtocolTCP))
}

func portKeys(ports []corev1.ServicePort) []string {
	var keys []string
	for _, port := range ports {
		keys = append(keys, portKey(port))
	}
	return keys
}

// recordExtraPorts returns the annotation by which a later pass knows which ports came from extraPorts.
func recordExtraPorts(ports []corev1.ServicePort) map[string]string {
	return annotation.ExtraPorts.With(strings.Join(portKeys(ports), " "))
}

// withoutPorts returns the ports whose number and protocol none of the others has.
func withoutPorts(ports, others []corev1.ServicePort) []corev1.ServicePort {
	keys := portKeys(others)
	return slices.DeleteFunc(slices.Clone(ports), func(port corev1.ServicePort) bool {
		return slices.Contains(keys, portKey(port))
	})
}

// validateExtraPorts refuses what the API server would in the Service.
func validateExtraPorts(checker *check.Checker, address *v1alpha1.Address) {
	spec := Spec{Address: *address}
	earlier := coderPorts(spec, spec.serviceType())
	for i, port := range extraPorts(spec, spec.serviceType()) {
		field := check.Item("spec.service.extraPorts", i)
		checker.That(len(content.IsDNS1123Label(port.Name)) == 0, field+".name", msgPortName)
		isReserved := port.Name == portHTTP+suffixNext || port.Name == portHTTPS+suffixNext
		checker.That(!isReserved && !hasPortName(earlier, port.Name), field+".name", msgPortNameTaken, port.Name)
		checker.That(!slices.Contains(portKeys(earlier), portKey(port)), field+".port", msgPortTaken, port.Port)
		checker.That(isTargetPort(port.TargetPort), field+".targetPort", msgTargetPort)

		sharesNodePort := slices.ContainsFunc(earlier, func(other corev1.ServicePort) bool {
			return port.NodePort != 0 && other.NodePort == port.NodePort && other.Protocol == port.Protocol
		})
		checker.That(!sharesNodePort, field+".nodePort", msgPortTaken, port.NodePort)
		isApplicationProtocol := port.AppProtocol == nil || len(content.IsLabelKey(*port.AppProtocol)) == 0
		checker.That(isApplicationProtocol, field+".appProtocol", msgAppProtocol)
		earlier = append(earlier, port)
	}
}

func isTargetPort(target intstr.IntOrString) bool {
	if target.Type == intstr.String {
		return len(validation.IsValidPortName(target.StrVal)) == 0
	}
	return len(validation.IsValidPortNum(target.IntValue())) == 0
}
