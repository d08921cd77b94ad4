package database

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/plan"
)

// objectStore lives as long as the Cluster, which can't archive without it.
func objectStore(spec Spec, key, name string, s v1alpha1.ObjectStore, retention string) plan.Desired {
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
	switch scheme, _, _ := strings.Cut(s.DestinationPath, "://"); scheme {
	case "gs":
		c.Google = &cnpg.Credentials{ApplicationCredentials: secret("APPLICATION_CREDENTIALS"), GKEEnvironment: ambient}
	case "https":
		c.Azure = &cnpg.Credentials{ConnectionString: secret("CONNECTION_STRING"), InheritFromAzureAD: ambient}
	default:
		c.S3 = &cnpg.Credentials{InheritFromIAMRole: ambient}
		c.S3.AccessKeyID, c.S3.SecretAccessKey = secret("ACCESS_KEY_ID"), secret("ACCESS_SECRET_KEY")
	}
	return spec.data(key, &cnpg.ObjectStore{
		TypeMeta:   cnpg.ObjectStores.TypeMeta,
		ObjectMeta: spec.meta(name),
		Spec:       cnpg.ObjectStoreSpec{Configuration: c, RetentionPolicy: retention},
	})
}
