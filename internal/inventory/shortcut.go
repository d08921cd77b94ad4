package inventory

import "maps"

// accountedFor reports whether a workspace's state could hold no news, given the objects that name the workspace.
// Coder's list says how many objects of each kind a state has. If just as many name the workspace, and all were there
// when Terraform last succeeded, they are those of the state.
//
// This only saves calls. A workspace that it fails for has its state read, so a template with no labels is only slower.
func accountedFor(build Build, named []*Object) bool {
	if !build.Succeeded() || build.AwaitsAgent() {
		return false
	}
	recorded := map[string]int{}
	for _, resource := range build.Resources {
		if resource.Type == typeManifest || resource.Type == typeKubectlManifest {
			return false
		}
		if kind := kindOfType(resource.Type); kind != "" {
			recorded[kind]++
		}
	}

	found := map[string]int{}
	for _, object := range named {
		isNewer := object.created.After(build.Job.CompletedAt)
		runsWhileStopped := object.hasPods && build.Status == StatusStopped
		if isNewer || runsWhileStopped {
			return false
		}
		found[object.Kind]++
	}
	return maps.Equal(recorded, found)
}
