package controlplane

import (
	"testing"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/test/table"
)

const (
	routed             = "expose: {ingress: {}}"
	routedAndBootstrap = "{bootstrap: {}, " + routed + "}"
)

func published(f *Facts)        { f.exposure.Published, f.exposure.OpenFor = true, "cluster-a" }
func operatorSawOwner(f *Facts) { f.operator.sawOwner = true }

func coderSays(exists bool) func(*Facts) {
	return func(f *Facts) { f.firstUser = firstUserFacts{composed: true, exists: &exists} }
}

func both(first, second func(*Facts)) func(*Facts) {
	return func(f *Facts) { first(f); second(f) }
}

func TestClosedUntilOwned(t *testing.T) {
	const closed, open = "WaitingForOwner", "none"
	for reason, tc := range map[string]struct {
		spec   string
		change func(*Facts)
		want   string
	}{
		"a route waits":                     {routed, nil, closed},
		"a NodePort waits":                  {"service: {type: NodePort}", nil, closed},
		"a load balancer waits":             {"service: {type: LoadBalancer}", nil, closed},
		"with bootstrap too":                {routedAndBootstrap, nil, closed},
		"a ClusterIP has nothing to close":  {"", nil, open},
		"nor has a copy":                    {routed, func(f *Facts) { f.database.Origin = annotation.OriginCopy }, open},
		"one field opts out":                {"{publishWithoutOwner: true, " + routed + "}", coderSays(false), open},
		"the operator's owner opens it":     {routedAndBootstrap, both(operatorSawOwner, coderSays(false)), open},
		"and so does anyone's":              {routed, coderSays(true), open},
		"what is published stays so":        {routed, published, open},
		"unless it really has no owner":     {routed, both(published, coderSays(false)), closed},
		"or runs on other data":             {routed, both(published, func(f *Facts) { f.database.ID = "cluster-b" }), closed},
		"or on unknown data":                {routed, func(f *Facts) { f.exposure.Published, f.database.ID = true, "" }, closed},
		"a memory without a route is none":  {routed, func(f *Facts) { f.exposure.OpenFor = "cluster-a" }, closed},
		"an adopted server has been public": {routed, func(f *Facts) { f.workload.Adopted, f.workload.Foreign = true, true }, open},
	} {
		table.Check(t, reason, tc.want, table.Reason(closedUntilOwned(specOf(t, tc.spec), serving(tc.change))))
	}
}

func TestAsksForOwner(t *testing.T) {
	down := func(f *Facts) { f.workload.Serving = false }
	operatorFails := func(f *Facts) {
		f.initializers[keyOperator] = initializerFacts{Facts: managed.Facts{State: managed.State{Concluded: true}}}
	}
	for reason, tc := range map[string]struct {
		spec   string
		change func(*Facts)
		want   bool
	}{
		"a route needs the answer":              {routed, nil, true},
		"a ClusterIP doesn't":                   {"", nil, false},
		"nor one that has opted out":            {"{publishWithoutOwner: true, " + routed + "}", nil, false},
		"it waits for a server":                 {routed, down, false},
		"but outlasts it":                       {routed, both(coderSays(true), down), true},
		"that of another database goes first":   {routed, func(f *Facts) { f.firstUser.leftOver = true }, false},
		"someone else's Service is never asked": {routed, func(f *Facts) { f.exposure.ServiceTaken = true }, false},
		"bootstrap leaves it to the operator":   {routedAndBootstrap, nil, false},
		"unless that can't sign in":             {routedAndBootstrap, operatorFails, true},
		"or the server is public already":       {routedAndBootstrap, published, true},
		"but not once the operator has told":    {routedAndBootstrap, both(published, operatorSawOwner), false},
	} {
		f := serving(tc.change)
		table.Check(t, reason, tc.want, asksForOwner(specOf(t, tc.spec), f, f.exposure.ServiceTaken))
	}
}
