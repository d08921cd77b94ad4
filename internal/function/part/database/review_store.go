package database

import (
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

var (
	// bucketName is as lax as the laxest store. It still rules out a port, credentials and an ARN.
	bucketName = regexp.MustCompile(`^[\w.-]+$`)
	// availabilityZone matches one of Amazon's, which is its region and a letter.
	availabilityZone = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d[a-z]$`)
)

// reviewStore quotes neither the destination nor the endpoint, since a mistaken one may hold a key.
func reviewStore(review *check.Review, field string, store v1alpha1.ObjectStore) {
	review.Resources(field+".sidecarResources", store.SidecarResources)

	_, location, _ := strings.Cut(store.DestinationPath, "://")
	host, folder, _ := strings.Cut(location, "/")
	if schemeOf(store) == schemeAzure {
		reviewAzure(review, field+".destinationPath", host, folder)
	} else if !bucketName.MatchString(host) || isCloudHost(host) {
		review.Fault(field+".destinationPath", "must start with the bucket's name, as in %s://bucket/path: "+
			"a server's address belongs in endpointURL, and keys in credentialsSecretRef", schemeOf(store))
	}

	if availabilityZone.MatchString(store.Region) {
		review.Doubt(field+".region", "%q looks like a zone: drop its last letter", store.Region)
	}
	endpoint, hasEndpoint := check.ParseURL(string(store.EndpointURL))
	if !hasEndpoint {
		return
	}
	review.Dialed(field+".endpointURL", string(store.EndpointURL), false)
	switch {
	case schemeOf(store) != schemeS3:
		review.Doubt(field+".endpointURL", "is for a store that speaks S3: remove it, or start destinationPath with s3://")
	case strings.Trim(endpoint.Path, "/") == host:
		review.Doubt(field+".endpointURL", "ends in the bucket, which destinationPath names already: remove its path")
	}
}

// reviewAzure reviews an https:// destination, which the backup plugin always takes for Azure's.
func reviewAzure(review *check.Review, field, host, folder string) {
	const cure = "for S3 write s3://bucket/path, with endpointURL unless it is Amazon's, and for Google gs://bucket/path"
	switch {
	case isCloudHost(host):
		review.Fault(field, "https:// stands for Azure: "+cure)
	case !strings.Contains(host, ".blob."):
		// An emulator of Azure may have any name.
		review.Doubt(field, "https:// stands for Azure, and this is no address of its Blob Storage: "+cure)
	case folder == "":
		review.Fault(field, "names no container: write https://ACCOUNT.blob.core.windows.net/CONTAINER/path")
	}
}

// isCloudHost reports whether a name is that of Amazon's or Google's own servers.
func isCloudHost(host string) bool {
	return strings.HasSuffix(host, ".amazonaws.com") || host == "storage.googleapis.com"
}

// BacksUpWithoutIdentity reports whether the spec names neither a Secret nor a role with which to write to its store.
// That can work, since a node may have a role too.
func (s Spec) BacksUpWithoutIdentity() bool {
	hasRole := s.ServiceAccount != nil && len(s.ServiceAccount.Annotations) > 0
	return s.archives() && s.Backup.ObjectStore.CredentialsSecretRef == nil && !hasRole
}
