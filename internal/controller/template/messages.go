package template

import "github.com/coderplane/coderplane/apis/provider/v1alpha1"

const (
	msgBadName        = "choose another name for the template: %s"
	msgBadDisplayName = "choose another displayName: it %s"
	msgBadTTL         = "defaultTTL %q is not a duration: use one such as 8h"
	msgNoConfigMap    = "ConfigMap %q doesn't exist: create it, with a key for each file"
	msgTooLarge       = "the files make an archive of %d bytes, and the limit is %d: " +
		"move large parts into a Terraform module"
	msgTooMany = "there are %d files, and the limit is %d: move some into a Terraform module"
	msgBadPath = "the file name %.300q is not a plain relative path: " +
		"use one such as modules/main.tf, of %d bytes at most"
	msgFileAndDir  = "%q is both a file and a directory: rename one"
	msgNoTerraform = "the files have no Terraform at the top level: add main.tf"

	msgImporting    = "Coder is importing template %q"
	msgImportFailed = "the import of template %q failed: correct it, or give the Template's annotation " +
		v1alpha1.AnnotationRetryImport + " a new value to try again. %s"
	msgNoProvisioner = "no running provisioner can import template %q, whose job has the tags %s: " +
		"start one with those tags, or change provisionerTags"
	msgNameTaken = "Coder has a template %q that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting"
)
