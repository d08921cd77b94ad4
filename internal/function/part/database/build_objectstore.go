package database

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// objectStore lives as long as the Cluster, which can't archive without it.
func objectStore(s Spec, key, name string, spec cnpg.ObjectStoreSpec) plan.Desired {
	return s.data(key, &cnpg.ObjectStore{TypeMeta: cnpg.ObjectStores.TypeMeta, ObjectMeta: s.meta(name), Spec: spec})
}

func storeConfiguration(s v1alpha1.ObjectStore) cnpg.StoreConfiguration {
	secret := func(key string) *cnpg.Reference {
		if s.CredentialsSecretRef == nil {
			return nil
		}
		return &cnpg.Reference{Name: string(s.CredentialsSecretRef.Name), Key: key}
	}
	ambient := s.CredentialsSecretRef == nil

	c := cnpg.StoreConfiguration{
		DestinationPath: s.DestinationPath,
		EndpointURL:     string(s.EndpointURL),
		// An upgrade waits for its backup, and that for a checkpoint that would be spread over minutes.
		Data: cnpg.Upload{Compression: "gzip", ImmediateCheckpoint: true},
		// A file of the log has 16 MiB however little it holds, and one is closed every five minutes.
		WAL: cnpg.Upload{Compression: "gzip"},
	}
	if ca := authorityOf(s); ca.Name != "" {
		c.EndpointCA = &cnpg.Reference{Name: ca.Name, Key: ca.Key}
	}
	switch schemeOf(s) {
	case schemeGoogle:
		c.Google = &cnpg.Credentials{ApplicationCredentials: secret("APPLICATION_CREDENTIALS"), GKEEnvironment: ambient}
	case schemeAzure:
		c.Azure = &cnpg.Credentials{ConnectionString: secret("CONNECTION_STRING"), InheritFromAzureAD: ambient}
	default:
		c.S3 = &cnpg.Credentials{InheritFromIAMRole: ambient}
		c.S3.AccessKeyID, c.S3.SecretAccessKey = secret("ACCESS_KEY_ID"), secret("ACCESS_SECRET_KEY")
	}
	return c
}

// sidecarResources has each request and limit that the database has, since a quota demands them of every container.
func sidecarResources(database *corev1.ResourceRequirements) corev1.ResourceRequirements {
	atMost := func(theirs corev1.ResourceList, cpu, memory string) (ours corev1.ResourceList) {
		for name, most := range map[corev1.ResourceName]string{
			corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory, corev1.ResourceEphemeralStorage: memory,
		} {
			q, set := theirs[name]
			if !set {
				continue
			}
			if most := resource.MustParse(most); q.Cmp(most) > 0 {
				q = most
			}
			if ours == nil {
				ours = corev1.ResourceList{}
			}
			ours[name] = q
		}
		return ours
	}
	r := ptr.Deref(database, corev1.ResourceRequirements{})
	// A container with only a limit would request all of it.
	requested := corev1.ResourceList{}
	maps.Copy(requested, r.Limits)
	maps.Copy(requested, r.Requests)
	return corev1.ResourceRequirements{Requests: atMost(requested, "100m", "128Mi"), Limits: atMost(r.Limits, "1", "1Gi")}
}
