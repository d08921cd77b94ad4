package source

import (
	"errors"
	"strings"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// Most messages are the same for Git and for images, but for the fields of the spec that they name. So they have
// placeholders, which the fields of one kind of source fill in as an error leaves the package.
type fields struct{ *strings.Replacer }

var (
	gitFields = fields{strings.NewReplacer(
		"{source}", "git", "{location}", "git.url", "{secret}", "git.credentialsSecretRef")}
	ociFields = fields{strings.NewReplacer(
		"{source}", "oci", "{location}", "oci.image", "{secret}", "oci.pullSecretRef")}
)

func (f fields) fill(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*templatefiles.InvalidError)):
		return invalid("%s", f.Replace(err.Error()))
	}
	return unavailable(f.Replace(err.Error()))
}

var invalid = templatefiles.Invalidf

// Why a source can't be read now.
const (
	errNoHost       unavailable = "cannot resolve the host of {location}: check its name, and the cluster's DNS"
	errNoConnection unavailable = "cannot reach the host of {location}: check that it is up, and that the provider's " +
		"pod may connect to it"
	errTimeout unavailable = "cannot read {location} in time: check that its host is up, and that the provider's pod " +
		"may connect to it"
	errCertificate unavailable = "cannot trust the certificate of the host of {location}: check its name and dates, " +
		"or put its authority in ca.crt of the Secret that {secret} names"
	errHostKey unavailable = "cannot trust the host of git.url, whose key is not the one in known_hosts: if the key " +
		"was changed on purpose, update the Secret that {secret} names"
	errDenied unavailable = "cannot read {location}, since access is denied: check it, and the credentials in the " +
		"Secret that {secret} names"
	errNotFound unavailable = "cannot find {location}: check it, and that the credentials in the Secret that {secret} " +
		"names may read it"
	errThrottled  unavailable = "cannot read {location}, since its host limits requests: raise {source}.interval"
	errServer     unavailable = "cannot read {location}, since its host answers with an error: check the host"
	errUnreadable unavailable = "cannot understand what the host of {location} sent: check that it names the right host"
	errNotGit     unavailable = "cannot find a Git server at git.url: use the URL that git clone takes"
	errPlainHTTP  unavailable = "cannot read oci.image over plain HTTP, which is only for a private address and " +
		"without oci.pullSecretRef: serve the registry over HTTPS"
)

// What is wrong with a request.
var (
	errBadURL = invalid("cannot use git.url: write it as https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH, " +
		"without .., ? or #")
	errPasswordInURL = invalid("cannot use git.url, which holds a password: move it to the Secret that " +
		"git.credentialsSecretRef names")
	errBadImage  = invalid("cannot use oci.image: write it as REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST")
	errLinkLocal = invalid("cannot use {location}, which leads to a link-local or metadata address: use another host")
	errRedirect  = invalid("cannot follow the redirect of {location} to another place: set it to the new address, " +
		"or check {secret} if the host wants a sign-in")
	errPathLeaves = invalid("cannot use {source}.path, which leaves the source: name a folder from the source's top")
	errBadCA      = invalid("cannot read ca.crt of the Secret that {secret} names: put certificates in PEM there")
	errSSHSecret  = invalid("cannot use SSH without the keys identity and known_hosts: put both in a Secret, and " +
		"name it in {secret}")
	errBadIdentity = invalid("cannot read identity of the Secret that {secret} names: put a private key there, and " +
		"its passphrase, if it has one, in password")
	errUnknownHost = invalid("cannot find the host of git.url in known_hosts of the Secret that {secret} names: add " +
		"what ssh-keyscan prints for its name and port")
	errBadDockerConfig = invalid("cannot read .dockerconfigjson of the Secret that {secret} names: make it with " +
		"kubectl create secret docker-registry")
)

// What is wrong with a source as a whole.
var (
	errSHA256     = invalid("cannot read git.url, a repository with SHA-256 IDs: use one with SHA-1 IDs, or oci")
	errNotArchive = invalid("cannot unpack oci.image: push an image, or an artifact whose layers are tar archives, " +
		"as flux push artifact does")
	errDownloadTooLarge = invalid("cannot download {location}, which is larger than %d MiB: "+cureLargeSource,
		MaxDownload>>20)
	errUnpacksTooLarge = invalid("cannot unpack {location}, which holds more than %d MiB: "+cureLargeSource,
		MaxUnpacked>>20)
	errImageTooLarge = invalid("cannot unpack oci.image, whose files take more than %d MiB: "+cureLargeSource,
		MaxDownload>>20)
	errTooManyEntries = invalid("cannot unpack {location}, which has more than %d entries: "+cureLargeSource,
		MaxEntries)
)

const cureLargeSource = "put the template in a smaller repository or artifact"

func noRef(ref string) error {
	if ref == "" {
		return invalid("cannot find a default branch in git.url: push one, or set git.ref")
	}
	return invalid("cannot find %q in git.url: push it, or set git.ref to a branch, a tag or a whole commit ID", ref)
}

func noCommit(id string) error {
	return invalid("cannot find the commit %s in git.url: push it to a branch, or change git.ref", id)
}

func noImage(identifier string) error {
	return invalid("cannot find %q in the repository of oci.image: push it, or correct oci.image", identifier)
}
