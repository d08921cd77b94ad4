package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/prose"
)

// choose returns what NAME, KIND/NAME or nothing may stand for. If that is any control plane, it is nothing else.
func choose(all []*composite, arg string) ([]*composite, error) {
	word, name, qualified := strings.Cut(arg, "/")
	if !qualified {
		name = arg
	}
	meant := kindsOf(word)
	if qualified && len(meant) == 0 {
		return nil, fmt.Errorf(msgUnknownKind, word)
	}
	var controlPlanes, others []*composite
	for _, xr := range all {
		switch {
		case arg != "" && xr.Name != name, qualified && !slices.Contains(meant, xr.Kind):
		case xr.is(platform.KindControlPlane):
			controlPlanes = append(controlPlanes, xr)
		default:
			others = append(others, xr)
		}
	}
	if len(controlPlanes) > 0 {
		return controlPlanes, nil
	}
	return others, nil
}

// kindsOf returns those that a short name stands for, or the one that kubectl knows by a word.
func kindsOf(word string) []string {
	word = strings.TrimSuffix(strings.ToLower(word), "."+platform.Group)
	word = strings.TrimSuffix(strings.Replace(word, "proxies", "proxy", 1), "s")
	for _, k := range kinds {
		both := []string{k.kind, k.kind + claimSuffix}
		if word == k.short {
			return both
		}
		if i := slices.IndexFunc(both, func(kind string) bool { return strings.EqualFold(kind, word) }); i >= 0 {
			return both[i : i+1]
		}
	}
	return nil
}

// notOne explains that an argument stands for none, or for several.
func notOne(r *reader, arg string, chosen, all []*composite) error {
	if len(chosen) > 0 {
		return fmt.Errorf(msgSeveral, r.where(), references(chosen))
	}
	cure := msgElsewhere
	if len(all) > 0 {
		cure = "name one of " + references(all)
	}
	if len(r.forbidden) > 0 {
		cure += ". " + forbidden(r.forbidden)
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
