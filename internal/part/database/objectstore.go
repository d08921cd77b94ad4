package database

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
)

// putObjectStore puts a store that lives as long as the Cluster, which can't archive without it.
func (d *Database) putObjectStore(key, name string, s v1alpha1.ObjectStore, retention string) {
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
		c.S3 = &cnpg.Credentials{AccessKeyID: secret("ACCESS_KEY_ID"), SecretAccessKey: secret("ACCESS_SECRET_KEY"), InheritFromIAMRole: ambient}
	}

	store := &cnpg.ObjectStore{
		TypeMeta:   cnpg.ObjectStores.TypeMeta,
		ObjectMeta: d.meta(name),
		Spec:       cnpg.ObjectStoreSpec{Configuration: c, RetentionPolicy: retention},
	}
	d.w.Retain(store, d.retain())
	d.w.Put(key, store)
}
