package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/prose"
)

// choose returns the composites that NAME, KIND/NAME or an empty argument may stand for. If there are control planes
// among them it returns only those, since the tree of a control plane shows its proxies and provisioners too.
func choose(all []*composite, arg string) ([]*composite, error) {
	kindWord, name, hasKind := strings.Cut(arg, "/")
	if !hasKind {
		name = arg
	}
	kindsMeant := kindsOf(kindWord)
	if hasKind && len(kindsMeant) == 0 {
		return nil, fmt.Errorf(msgUnknownKind, kindWord)
	}

	var controlPlanes, others []*composite
	for _, xr := range all {
		nameMatches := arg == "" || xr.Name == name
		kindMatches := !hasKind || slices.Contains(kindsMeant, xr.Kind)
		if !nameMatches || !kindMatches {
			continue
		}
		if xr.is(platform.KindControlPlane) {
			controlPlanes = append(controlPlanes, xr)
		} else {
			others = append(others, xr)
		}
	}
	if len(controlPlanes) > 0 {
		return controlPlanes, nil
	}
	return others, nil
}

// kindsOf returns the kinds that a word stands for. A short name, such as proxy, stands for a kind and its claim. A
// name of kubectl's, such as workspaceproxies.coder.com, stands for exactly one.
func kindsOf(word string) []string {
	singular := strings.TrimSuffix(strings.ToLower(word), "."+platform.Group)
	singular = strings.Replace(singular, "proxies", "proxy", 1)
	singular = strings.TrimSuffix(singular, "s")

	for _, kind := range compositeKinds {
		if singular == kind.short {
			return kind.withClaim()
		}
		for _, name := range kind.withClaim() {
			if strings.EqualFold(name, singular) {
				return []string{name}
			}
		}
	}
	return nil
}

// notExactlyOne returns the error for an argument that stands for no composite, or for several.
func notExactlyOne(r *reader, arg string, chosen, all []*composite) error {
	if len(chosen) > 0 {
		return fmt.Errorf(msgSeveral, r.where(), references(chosen))
	}
	cure := msgElsewhere
	if len(all) > 0 {
		cure = "name one of " + references(all)
	}
	if len(r.forbidden) > 0 {
		cure += ". " + forbiddenMessage(r.forbidden)
	}
	return fmt.Errorf(msgNotFound, cmp.Or(arg, "a control plane"), r.where(), cure)
}

func references(all []*composite) string {
	var each []string
	for _, xr := range all {
		each = append(each, xr.String())
	}
	return prose.List(each)
}
