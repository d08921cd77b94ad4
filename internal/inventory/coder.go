package inventory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// parallel is how many calls to Coder are under way at once. It is below the ten connections that Coder keeps to
	// its database, so that people's requests still find one.
	parallel = 8
	// pageSize keeps a reply small even if each workspace has long scripts.
	pageSize = 250
	// listTries is how often a list is begun before it is given up as one that keeps changing.
	listTries = 3
	// maxWorkspaces bounds the memory that one Coder can make the provider use.
	maxWorkspaces = 50_000
)

// A Coder answers a GET of a path of its API, and must do so with an owner's token. Any other sees only some
// workspaces, and the objects of the rest would seem to belong to none.
type Coder interface {
	Read(ctx context.Context, path string) ([]byte, error)
}

// These are the values of Build.Status that mean something to a comparison.
const (
	StatusRunning  = "running"
	StatusStopped  = "stopped"
	StatusFailed   = "failed"
	StatusCanceled = "canceled"
)

// A Workspace has those fields of Coder's that we use. They are declared here since only the provider links codersdk.
type Workspace struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Owner    string `json:"owner_name"`
	Template string `json:"template_name"`
	Outdated bool   `json:"outdated"`
	Build    Build  `json:"latest_build"`
}

// FullName returns OWNER/NAME, as the coder command takes it.
func (w *Workspace) FullName() string { return w.Owner + "/" + w.Name }

// A Build is one run of Terraform for a workspace.
type Build struct {
	ID         string    `json:"id"`
	CreatedAt  time.Time `json:"created_at"`
	Version    string    `json:"template_version_name"`
	Transition string    `json:"transition"`
	Status     string    `json:"status"`
	Job        struct {
		CompletedAt time.Time `json:"completed_at"`
		Error       string    `json:"error"`
	} `json:"job"`
	Provisioners *struct {
		Available int `json:"available"`
	} `json:"matched_provisioners"`
	// Resources are those of Terraform, without the names that they have in Kubernetes. Only a build that has
	// succeeded has any.
	Resources []Resource `json:"resources"`
}

// A Resource is one instance of a Terraform resource.
type Resource struct {
	Type   string  `json:"type"`
	Agents []Agent `json:"agents"`
}

// An Agent is the process in a workspace that connects it to Coder.
type Agent struct {
	Name      string `json:"name"`
	ParentID  string `json:"parent_id"`
	Status    string `json:"status"`
	Lifecycle string `json:"lifecycle_state"`
}

// Connected reports whether Coder hears from the agent.
func (a Agent) Connected() bool { return a.Status == "connected" }

// Succeeded reports whether the build has started or stopped its workspace.
func (b Build) Succeeded() bool { return b.Status == StatusRunning || b.Status == StatusStopped }

// Failed reports whether the build has failed or was cancelled.
func (b Build) Failed() bool { return b.Status == StatusFailed || b.Status == StatusCanceled }

// Ended reports whether Terraform is done with the workspace.
func (b Build) Ended() bool { return b.Succeeded() || b.Failed() }

// Agents leaves out those of dev containers, which come and go as the owner likes.
func (b Build) Agents() []Agent {
	var agents []Agent
	for _, resource := range b.Resources {
		for _, agent := range resource.Agents {
			if agent.ParentID == "" {
				agents = append(agents, agent)
			}
		}
	}
	return agents
}

// AwaitsAgent reports whether the workspace is meant to run, and has an agent that isn't connected.
func (b Build) AwaitsAgent() bool {
	return b.Status == StatusRunning && slices.ContainsFunc(b.Agents(), func(a Agent) bool { return !a.Connected() })
}

// Get decodes Coder's answer to a GET.
func Get[T any](ctx context.Context, coder Coder, path string) (T, error) {
	var result T
	body, err := coder.Read(ctx, path)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(body, &result)
	return result, err
}

// listWorkspaces returns all, by owner and name.
func listWorkspaces(ctx context.Context, coder Coder) ([]*Workspace, error) {
	for range listTries {
		all, count, err := readPages(ctx, coder)
		if err != nil {
			return nil, fmt.Errorf("cannot list the workspaces: %w", err)
		}
		slices.SortFunc(all, func(a, b *Workspace) int {
			return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name))
		})
		all = slices.CompactFunc(all, func(a, b *Workspace) bool { return a.ID == b.ID })
		// Coder lists running workspaces first, so a start between two pages shows one workspace twice and hides another.
		if len(all) >= count {
			return all, nil
		}
	}
	return nil, errors.New("cannot list the workspaces, since too many start or stop just now: try again")
}

type page struct {
	Workspaces []*Workspace `json:"workspaces"`
	Count      int          `json:"count"`
}

// readPages returns what the pages hold, and how many workspaces Coder says there are. The first page tells how many
// others there are, which are then read at once.
func readPages(ctx context.Context, coder Coder) (all []*Workspace, count int, err error) {
	read := func(ctx context.Context, offset int) (page, error) {
		return Get[page](ctx, coder, fmt.Sprintf("/api/v2/workspaces?limit=%d&offset=%d", pageSize, offset))
	}
	first, err := read(ctx, 0)
	if err != nil {
		return nil, 0, err
	}
	if first.Count > maxWorkspaces {
		return nil, 0, fmt.Errorf("there are %d, and at most %d can be compared", first.Count, maxWorkspaces)
	}
	var offsets []int
	for offset := pageSize; offset < first.Count; offset += pageSize {
		offsets = append(offsets, offset)
	}
	others, err := InParallel(ctx, offsets, read)

	for _, each := range append(others, first) {
		all = append(all, each.Workspaces...)
		count = max(count, each.Count)
	}
	return slices.DeleteFunc(all, func(w *Workspace) bool { return w == nil }), count, err
}

// InParallel returns the result of a call for each input, in their order. The first error ends it.
func InParallel[In, Out any](
	ctx context.Context, inputs []In, call func(context.Context, In) (Out, error),
) ([]Out, error) {
	results := make([]Out, len(inputs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, input := range inputs {
		group.Go(func() (err error) {
			results[i], err = call(ctx, input)
			return err
		})
	}
	return results, group.Wait()
}
