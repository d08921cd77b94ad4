package source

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
	for p.lists[p.top.node][p.modules] != nil {
		p.modules += "_"
	}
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
	file, dir := p.files[name], path.Dir(name)
	origin := path.Join(p.folders[dir].path, path.Base(name))
	body, err := parse(name, file.Data)
	if errors.Is(err, errTooComplex) {
		return nil, tooComplex(origin)
	}

	called := map[string]bool{}
	var rewritten []byte
	copied := 0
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
			rewritten, copied = append(rewritten, sourceText(name, dir, target)...), at.End.Byte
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
	at, err := p.resolve(ctx, path.Join(p.folders[caller].path, source))
	if err != nil {
		return "", err
	}
	if at.kind != folder {
		return "", errMissing
	}
	for _, name := range []string{path.Join(caller, source), relative(p.top.path, at.path)} {
		if p.folders[name].node == at.node {
			return name, nil
		}
	}
	name := path.Join(p.modules, at.path)
	return name, p.addFolder(ctx, name, at)
}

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
