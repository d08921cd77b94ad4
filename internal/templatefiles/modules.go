package templatefiles

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// ModulesFolder holds the local modules from outside a template's folder, each under its path in the source. If the
// template has that name itself, underscores are added to it.
const ModulesFolder = "coderplane-modules"

// addModules packs the local modules that the template calls, directly or not.
func (p *packer) addModules(ctx context.Context) error {
	p.modules = ModulesFolder
	for p.lists[p.top.Node][p.modules] != nil {
		p.modules += "_"
	}
	// The queue has the name of each module's folder, and grows as their files are read.
	queue := []string{"."}
	for i := 0; i < len(queue); i++ {
		for _, name := range terraformFiles(p.files, queue[i]) {
			called, err := p.relocate(ctx, name)
			if err != nil {
				return err
			}
			for _, dir := range slices.Sorted(maps.Keys(called)) {
				if !slices.Contains(queue, dir) {
					queue = append(queue, dir)
				}
			}
		}
	}
	return nil
}

// relocate packs the modules that one file calls, points the file at them, and returns their folders.
func (p *packer) relocate(ctx context.Context, name string) (map[string]bool, error) {
	file := p.files[name]
	dir := path.Dir(name)
	origin := path.Join(p.folders[dir].path, path.Base(name))
	// A file with a syntax error calls no module here. The import reports it.
	body, err := parse(name, file.Data)
	if errors.Is(err, errTooComplex) {
		return nil, tooComplex(origin)
	}

	called := map[string]bool{}
	var rewritten []byte // The new file, as far as the last source that had to change.
	copied := 0          // How many bytes of the old file that stands for.
	for _, call := range attributes(body, "module", "source") {
		source, ok := localSource(call.expr)
		if !ok {
			continue
		}
		target, err := p.addModule(ctx, dir, source)
		if err != nil {
			return nil, badModule(origin, source, err)
		}
		called[target] = true
		if target != path.Join(dir, source) {
			at := call.expr.Range()
			rewritten = append(rewritten, file.Data[copied:at.Start.Byte]...)
			rewritten = append(rewritten, sourceText(name, dir, target)...)
			copied = at.End.Byte
		}
		if p.size+len(rewritten)-copied > MaxContent {
			return nil, tooMuchContent(origin)
		}
	}
	if rewritten != nil {
		p.size += len(rewritten) - copied
		p.files[name] = File{Data: append(rewritten, file.Data[copied:]...), Mode: file.Mode}
	}
	return called, ctx.Err()
}

// addModule returns where a module is in the archive, after packing it if need be.
func (p *packer) addModule(ctx context.Context, caller, source string) (string, error) {
	// Terraform too joins the source to the caller's real path.
	at, err := p.resolveFolder(ctx, path.Join(p.folders[caller].path, source))
	if err != nil {
		return "", err
	}
	// The module may be packed already, where the source points or elsewhere in the template's own folder.
	for _, name := range []string{path.Join(caller, source), relative(p.top.path, at.path)} {
		if p.folders[name].Node == at.Node {
			return name, nil
		}
	}
	name := path.Join(p.modules, at.path)
	return name, p.addFolder(ctx, name, at)
}

// localSource returns a module's source, and whether that is a path and not a remote address.
func localSource(expr hcl.Expression) (string, bool) {
	value, ok := constant(expr)
	if !ok || value.Type() != cty.String {
		return "", false
	}
	source := strings.ReplaceAll(value.AsString(), `\`, "/")
	return source, strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// sourceText is the expression by which a file in dir calls the module in target.
func sourceText(file, dir, target string) []byte {
	source := relative(dir, target)
	if !strings.HasPrefix(source, "../") {
		source = "./" + source
	}
	if isJSON(file) {
		text, _ := json.Marshal(source)
		return text
	}
	return hclwrite.TokensForValue(cty.StringVal(source)).Bytes()
}

func relative(from, to string) string {
	name, _ := filepath.Rel("/"+from, "/"+to)
	return filepath.ToSlash(name)
}
