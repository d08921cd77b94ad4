package workload

import (
	"maps"
	"slices"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/k8s"
)

// ObserveSources reads the Secrets and ConfigMaps that some uses name.
func ObserveSources(cluster *observed.State, uses ...env.Use) env.Facts {
	sources := env.Facts{}
	for _, use := range uses {
		if _, seen := sources[use.Source]; seen || use.Name == "" {
			continue
		}
		if use.ConfigMap {
			sources[use.Source] = observeConfigMap(cluster, use.Name)
		} else {
			sources[use.Source] = observeSecret(cluster, use.Name)
		}
	}
	return sources
}

func observeConfigMap(cluster *observed.State, name string) env.Content {
	configMap := observed.Get(cluster, k8s.ConfigMaps, name)
	if configMap == nil {
		return env.Content{Pending: !cluster.Known(k8s.ConfigMaps.TypeMeta, name)}
	}
	// Merge never returns nil, so an empty ConfigMap doesn't pass for a missing one.
	return env.Content{Data: k8s.Merge(configMap.Data), Binary: slices.Collect(maps.Keys(configMap.BinaryData))}
}

func observeSecret(cluster *observed.State, name string) env.Content {
	secret := observed.Get(cluster, k8s.Secrets, name)
	if secret == nil {
		return env.Content{Pending: !cluster.Known(k8s.Secrets.TypeMeta, name)}
	}
	data := make(map[string]string, len(secret.Data))
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return env.Content{Data: data}
}
