package consequence

import (
	"slices"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/edit"
)

// objects says which the edit deletes, creates and takes over. Crossplane deletes one that the function no longer
// desires even if it is retained.
func objects(e edit.Edit) []edit.Consequence {
	all := deletions(without(e.Before.Objects, e.After.Objects))
	if e.Before.Manifest == nil {
		all = append(all, about(edit.Creates, msgCreates, e.After.Manifest))
	}
	for _, obj := range without(e.After.Objects, e.Before.Objects) {
		if find(e.Unowned, obj) != nil {
			all = append(all, about(edit.Adopts, msgAdopts, obj))
		} else {
			all = append(all, about(edit.Creates, msgCreates, obj))
		}
	}
	return all
}

// removal says what the garbage collector deletes with a composite, and what it spares.
func removal(e edit.Edit) []edit.Consequence {
	var deleted []*edit.Object
	var spared []edit.Consequence
	for _, obj := range e.Before.Objects {
		if retained(obj) {
			spared = append(spared, about(edit.Keeps, msgKeeps, obj))
		} else {
			deleted = append(deleted, obj)
		}
	}
	composite := []edit.Consequence{about(edit.Deletes, msgDeletes, e.Before.Manifest)}
	return slices.Concat(composite, deletions(deleted), spared)
}

// deletions names the loss of data first.
func deletions(deleted []*edit.Object) []edit.Consequence {
	var data, others []edit.Consequence
	for _, obj := range deleted {
		switch obj.GetKind() {
		case cnpg.Clusters.Kind:
			data = append(data, about(edit.Deletes, msgDeletesData, obj))
		case provider.KindUser:
			// Only the resource goes, and never the account. administrators says what becomes of the person.
		default:
			others = append(others, about(edit.Deletes, msgDeletes, obj))
		}
	}
	return slices.Concat(data, others)
}

// about returns a consequence whose message takes the kind and the name of an object.
func about(t edit.Type, message string, obj *edit.Object) edit.Consequence {
	return t.Saying(message, obj.GetKind(), obj.GetName())
}
