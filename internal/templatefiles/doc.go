// Package templatefiles turns a folder of a source into the files that Coder gets for a template. The provider uses it
// on Git repositories and images, and the command on a local folder, so both make the same of the same commit.
//
//   - pack.go packs one folder of a [Tree] (tree.go) as coder templates push would. modules.go adds the local modules
//     that the template calls, and variables.go reads its tfvars files.
//   - terraform.go parses Terraform for those, for defaults.go, and for syntax.go, which finds what doesn't parse.
//   - archive.go writes the files as an archive, and reads the compressed one of a TemplateTestRun.
//
// A tenant chooses the content, so each step bounds its time and its memory. files.go has the limits.
package templatefiles
