package consequence

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/names"
)

// withDatabase has what going back reads of a control plane or its claim. Other kinds leave it empty.
type withDatabase struct {
	Spec struct {
		Database struct {
			RevertTo *v1alpha1.Revert `json:"revertTo"`
		} `json:"database"`
	} `json:"spec"`
	Status struct {
		Database v1alpha1.DatabaseStatus `json:"database"`
	} `json:"status"`
}

// revert says which backup the edit goes back to, and what is lost. It goes by the manifest, so that it says so also
// where the render can't get as far as the switch.
func revert(e edit.Edit) []edit.Consequence {
	wanted := decode[withDatabase](e.After.Manifest).Spec.Database.RevertTo
	if wanted == nil || e.Before.Composite == nil {
		return nil
	}
	backup := string(wanted.BackupRef.Name)
	present := decode[withDatabase](e.Before.Composite).Status.Database.ClusterName
	next := names.RevertedCluster(e.After.Manifest.GetName(), string(wanted.FromCluster), backup)
	if present == next {
		return nil
	}

	loss := lossOf(e, backup, backupTime(e, next))
	if present == "" {
		return []edit.Consequence{loss}
	}
	return []edit.Consequence{loss, edit.Keeps.Saying(msgRevertKeeps, present, next)}
}

// lossOf says what it costs to go back to a Backup that ended at some time, which may be unknown.
func lossOf(e edit.Edit, backup, ended string) edit.Consequence {
	taken, err := time.Parse(time.RFC3339, ended)
	switch {
	case err == nil:
		age := duration.HumanDuration(max(e.Now.Sub(taken), 0))
		return edit.Reverts.Saying(msgReverts+msgRevertLoses, backup, ended, age)
	case e.MadeUpCluster:
		return edit.Reverts.Saying(msgRevertsUndated+msgRevertLoses+msgMadeUpBackup, backup)
	default:
		return edit.Reverts.Saying(msgRevertsUndated+msgRevertLoses, backup)
	}
}
