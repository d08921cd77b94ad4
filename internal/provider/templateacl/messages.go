package templateacl

const (
	msgUnnamed = "set template, templateRef or templateSelector"
	msgHidden  = "template %q is hidden until its first version has passed its test and is approved; " +
		"its access list is applied after that. See the conditions of its Template"
	msgTaken = "someone else has changed the access list of template %q, which is left alone: " +
		"set adoptExisting to take it over"
	msgNoGroups = "groups names groups that the template's organization lacks: %s. " +
		"Create them, or remove those entries. The rest of the list is applied"
	msgOpen = "everyone in the organization may use template %q, since groups is unset: " +
		"write groups: [] to close it, or list the group Everyone to keep it open"
	msgTwice = "groups names the group %q twice: remove one entry"
)
