package provisionerkey

const (
	msgNameTaken = "Coder has a provisioner key %q that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting to replace it"
)
