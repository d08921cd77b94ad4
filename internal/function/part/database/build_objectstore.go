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

// buildObjectStore returns a store that lives as long as the Cluster, which can't archive without it.
func buildObjectStore(spec Spec, key, name string, decided cnpg.ObjectStoreSpec) plan.Desired {
	store := &cnpg.ObjectStore{TypeMeta: cnpg.ObjectStores.TypeMeta, ObjectMeta: spec.meta(name), Spec: decided}
	return spec.data(key, store)
}

// storeConfiguration tells the backup plugin where a store is, and how to sign in to its cloud.
func storeConfiguration(store v1alpha1.ObjectStore) cnpg.StoreConfiguration {
	secret := func(key string) *cnpg.Reference {
		if store.CredentialsSecretRef == nil {
			return nil
		}
		return &cnpg.Reference{Name: string(store.CredentialsSecretRef.Name), Key: key}
	}
	usesCloudIdentity := store.CredentialsSecretRef == nil

	configuration := cnpg.StoreConfiguration{
		DestinationPath: store.DestinationPath,
		EndpointURL:     string(store.EndpointURL),
		// An upgrade waits for its backup, and that for a checkpoint that would be spread over minutes.
		Data: cnpg.Upload{Compression: "gzip", ImmediateCheckpoint: true},
		// A file of the log has 16 MiB however little it holds, and one is closed every five minutes.
		WAL: cnpg.Upload{Compression: "gzip"},
	}
	if ca := authorityOf(store); ca.Name != "" {
		configuration.EndpointCA = &cnpg.Reference{Name: ca.Name, Key: ca.Key}
	}
	switch schemeOf(store) {
	case schemeGoogle:
		configuration.Google = &cnpg.Credentials{
			ApplicationCredentials: secret("APPLICATION_CREDENTIALS"),
			GKEEnvironment:         usesCloudIdentity,
		}
	case schemeAzure:
		configuration.Azure = &cnpg.Credentials{
			ConnectionString:   secret("CONNECTION_STRING"),
			InheritFromAzureAD: usesCloudIdentity,
		}
	default:
		configuration.S3 = &cnpg.Credentials{
			AccessKeyID:        secret("ACCESS_KEY_ID"),
			SecretAccessKey:    secret("ACCESS_SECRET_KEY"),
			InheritFromIAMRole: usesCloudIdentity,
		}
	}
	return configuration
}

// sidecarResources returns those of a small container beside the database. It has each request and limit that the
// database has, since a quota demands them of every container.
func sidecarResources(database *corev1.ResourceRequirements) corev1.ResourceRequirements {
	theirs := ptr.Deref(database, corev1.ResourceRequirements{})
	// A container with only a limit would request all of it.
	requested := corev1.ResourceList{}
	maps.Copy(requested, theirs.Limits)
	maps.Copy(requested, theirs.Requests)
	return corev1.ResourceRequirements{
		Requests: capped(requested, "100m", "128Mi"),
		Limits:   capped(theirs.Limits, "1", "1Gi"),
	}
}

// capped returns the CPU, the memory and the ephemeral storage that a list has, each cut to a maximum.
func capped(list corev1.ResourceList, maxCPU, maxBytes string) corev1.ResourceList {
	maximums := map[corev1.ResourceName]string{
		corev1.ResourceCPU:              maxCPU,
		corev1.ResourceMemory:           maxBytes,
		corev1.ResourceEphemeralStorage: maxBytes,
	}
	result := corev1.ResourceList{}
	for name, text := range maximums {
		amount, isSet := list[name]
		if !isSet {
			continue
		}
		if maximum := resource.MustParse(text); amount.Cmp(maximum) > 0 {
			amount = maximum
		}
		result[name] = amount
	}
	if len(result) == 0 {
		return nil
	}
	return result
}
