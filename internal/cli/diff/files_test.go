package diff

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/table"
)

func resource(kind, spec string) string {
	return fmt.Sprintf("---\napiVersion: coder.com/v1alpha1\nkind: %s\nmetadata: {name: coder, namespace: team}\nspec: {%s}\n", kind, spec)
}

const standalone = `image: "ghcr.io/coder/coder:v2.34.1", coderURL: "https://a.example.com", key: {secretName: key, secretKey: key}, `

// What the function says, where a case checks a whole sentence.
const (
	msgRolls     = "Restarts %s. Each old pod serves until a new one is ready."
	msgRecreates = "Restarts Coder. The old pods stop before a new one starts, so it is down for a moment."
	msgForSecret = " The content of a Secret or ConfigMap that it reads has changed."

	msgRestartsDatabase     = "Restarts the database. Coder answers with errors while it has no primary."
	msgRestartsOnlyInstance = "Restarts the database's only instance. Coder answers with errors until it is back."
	msgMayRestart           = "May restart the database: an extension is loaded only at its start."
	msgOnlyNewPods          = "The database's pods stay, and get the new priority class or cloud identity only once replaced."

	msgNewVersion    = "Makes a new version of the template %q, if its content differs."
	msgUntested      = " It goes live untested."
	msgTested        = " It is tested first, and goes live if it passes."
	msgTestedAndHeld = " It is tested first, and goes live once approvedVersion names it."
	msgRehearsed     = " If the template has workspaces, an update is rehearsed first, and the version goes live if that " +
		"destroys no data. One that can't be rehearsed waits until you add approvedVersion: NAME. " +
		"To do without rehearsals, add skipRehearsal: true."
)

func controlPlane(spec string) string { return resource("CoderControlPlane", spec) }

func secret(value string) string {
	return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: env, namespace: team}\nstringData: {A: " + value + "}\n"
}

// run returns what a comparison of some files' contents prints, and its exit code.
func run(t *testing.T, env cli.Env, contents ...string) (string, cli.ExitCode) {
	t.Helper()
	c := &Cmd{Output: cli.Text}
	for i, path := range []*string{&c.First, &c.Second}[:len(contents)] {
		*path = filepath.Join(t.TempDir(), "coder.yaml")
		if err := os.WriteFile(*path, []byte(contents[i]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	env.Out, env.Err = &out, &out
	err := c.Run(t.Context(), &env)
	code, ok := errors.AsType[cli.ExitCode](err)
	if err != nil && !ok {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "hunter") {
		t.Errorf("the output holds a secret:\n%s", &out)
	}
	return out.String(), code
}

// said returns the lines of consequences, each cut to the length of the one that is wanted there.
func said(out string, want []string) (got []string) {
	head, _, _ := strings.Cut(out, "\n\n")
	for i, line := range strings.Split(strings.TrimSpace(head), "\n")[1:] {
		line = strings.TrimSpace(line)
		if i < len(want) && strings.HasPrefix(line, want[i]) {
			line = want[i]
		}
		got = append(got, line)
	}
	return got
}

func TestConsequences(t *testing.T) {
	const (
		old, next = `image: "ghcr.io/coder/coder:v2.33.1", `, `image: "ghcr.io/coder/coder:v2.34.1", `
		backup    = "database: {backup: {volumeSnapshot: {}}}"
		admin     = "bootstrap: {adminUsers: [{username: Ada, email: ada@example.com}]}"
		external  = `extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db/coder"}]`
		envFrom   = "envFrom: [{secretRef: {name: env}}]"
		proxy     = `primaryAccessURL: "https://a.example.com", proxySessionTokenSecretRef: {name: token}, accessURL: "https://b.example.com"`
	)
	template := func(git, fields string) string {
		return controlPlane(`bootstrap: {}, templates: [{name: t, git: {url: "git@a.test:a", ` + git + `}, ` + fields + `}]`)
	}
	claim := func(spec string) string { return resource("CoderControlPlaneClaim", spec) }
	const unconfirmed = "Needs a confirmation. The pods stay as they are. The upgrade to Coder v2.34.1 can't be undone, " +
		"and there is no backup: set spec.database.backup, or confirm it with the annotation coder.com/confirm-upgrade=v2.34.1."
	store := func(fields string) string {
		return controlPlane(`database: {backup: {objectStore: {destinationPath: "s3://b/p", ` + fields + `}}}`)
	}
	const moved, manual = "test: {}, rollout: {strategy: Stopped}, ", "promotion: Manual, "
	version := func(how string) string { return fmt.Sprintf(msgNewVersion+how, "t") }
	type want struct {
		Code cli.ExitCode
		Said []string
	}
	cases := map[string]struct {
		reason string
		args   [2]string
		want   want
	}{
		"Same": {
			reason: "Another way to write the same is no change.",
			args:   [2]string{controlPlane("bootstrap: {}, " + backup), "# Coder\n" + controlPlane(backup+", bootstrap: {}")},
		},
		"Harmless": {
			reason: "It says so if nothing is at stake.",
			args:   [2]string{controlPlane(""), controlPlane("service: {annotations: {a: b}}")},
			want:   want{1, []string{"Restarts nothing"}},
		},
		"SettingOfAnotherVersion": {
			reason: "A variable that the next version lacks is named, though the edit leaves it alone.",
			args: [2]string{
				resource("CoderProvisioner", strings.Replace(standalone, "v2.34.1", "v2.35.2", 1)+"extraEnv: [{name: CODER_CLIENT_TLS_CA_FILE, value: a}]"),
				resource("CoderProvisioner", strings.Replace(standalone, "v2.34.1", "v2.30.0", 1)+"extraEnv: [{name: CODER_CLIENT_TLS_CA_FILE, value: a}]"),
			},
			want: want{1, []string{"Downgrades", "Restarts", "Gets a warning. spec.extraEnv[0].name: CODER_CLIENT_TLS_CA_FILE was added at some time after v2.30.0"}},
		},
		"SettingsInMadeUpSecrets": {
			reason: "What stands in for a Secret is no bad value, and may hold the provider that seems to be missing.",
			args: [2]string{controlPlane(""), controlPlane(envFrom + `, extraEnv: [{name: CODER_EXTERNAL_AUTH_1_ID, value: b},
				{name: CODER_UPDATE_CHECK, valueFrom: {secretKeyRef: {name: other, key: a}}}]`)},
			want: want{1, []string{"Restarts Coder. Each old pod serves"}},
		},
		"NewSecret": {
			reason: "A Secret that isn't among the files is taken to exist.",
			args:   [2]string{controlPlane(""), controlPlane(envFrom)},
			want:   want{1, []string{"Restarts Coder. Each old pod serves"}},
		},
		"SecretContent": {
			reason: "The manifest is the same, and the pods still roll.",
			args:   [2]string{secret("hunter1") + controlPlane(envFrom), secret("hunter2") + controlPlane(envFrom)},
			want:   want{1, []string{fmt.Sprintf(msgRolls+msgForSecret, "Coder")}},
		},
		"Demotion": {
			reason: "Someone who leaves the list loses the role, and nothing else.",
			args:   [2]string{controlPlane(admin), controlPlane("bootstrap: {adminUsers: [{username: bo, email: bo@example.com}]}")},
			want:   want{1, []string{`Takes the owner role from "ada"`, `Makes "bo" an owner`, "Creates User"}},
		},
		"BootstrapOff": {
			reason: "Nobody is demoted without the operator.",
			args:   [2]string{controlPlane(admin), controlPlane("")},
			want:   want{1, []string{`Leaves "ada" an owner`, "Deletes OperatorAccess", "Deletes ProviderConfig"}},
		},
		"FewerRights": {
			reason: "Templates may depend on a right that goes.",
			args:   [2]string{controlPlane(""), controlPlane("rbac: {enableDeployments: false}")},
			want:   want{1, []string{`Takes away rights over deployments in the namespace "team". Templates that need them`}},
		},
		"NoRights": {
			reason: "Or on all of them.",
			args:   [2]string{controlPlane(""), controlPlane("rbac: {workspacePerms: false}")},
			want:   want{1, []string{"Takes away rights over deployments, persistentvolumeclaims, pods", "Deletes Role", "Deletes RoleBinding"}},
		},
		"RightsMove": {
			reason: "The Coder that an access no longer names loses its rights.",
			args: [2]string{
				resource("CoderWorkspaceAccess", "controlPlaneRef: {name: a, namespace: b}"),
				resource("CoderWorkspaceAccess", "controlPlaneRef: {name: c, namespace: b}"),
			},
			want: want{1, []string{"Takes away all rights of ServiceAccount b/a"}},
		},
		"RouteWithoutBootstrap": {
			reason: "Files don't tell whether Coder has an owner, so it says what to add if not.",
			args:   [2]string{controlPlane(""), controlPlane("service: {type: NodePort}")},
			want:   want{1, []string{"Coder is reachable from outside only once it has an owner", "Creates FirstUser", "Creates ProviderConfig"}},
		},
		"PublicIssuer": {
			reason: "It says which line to add.",
			args:   [2]string{controlPlane(""), controlPlane(`oidc: {issuerURL: "https://gitlab.com", clientID: c}`)},
			want:   want{1, []string{"Leaves it not Ready. Anyone can have an account at this OIDC issuer", "Restarts Coder."}},
		},
		"Recreate": {
			reason: "It says when Coder will be down.",
			args:   [2]string{controlPlane(""), controlPlane("rollout: {strategy: Recreate}, " + envFrom)},
			want:   want{1, []string{msgRecreates + " The strategy Recreate asks for that."}},
		},
		"UpgradeUnconfirmed": {
			reason: "It gives the line to add, which files are enough to tell.",
			args:   [2]string{claim(old), claim(next)},
			want:   want{1, []string{unconfirmed}},
		},
		"Upgrade": {
			reason: "A claim's annotation reaches its composite, and it says whether there is a way back.",
			args:   [2]string{claim(old), strings.Replace(claim(next), "team}", "team, annotations: {coder.com/confirm-upgrade: v2.34.1}}", 1)},
			want:   want{1, []string{"Upgrades Coder from v2.33.1 to v2.34.1. That is rehearsed while the old version serves. No backup", msgRecreates + " Two versions can't share a database."}},
		},
		"OutOfSupport": {
			reason: "It warns of a release that Coder no longer maintains.",
			args:   [2]string{controlPlane(next + backup), controlPlane(`image: "ghcr.io/coder/coder:v2.36.1", ` + backup)},
			want:   want{1, []string{"Upgrades Coder", "Restarts Coder.", "Creates Backup", "Gets a warning. Coder v2.36.1 is out of"}},
		},
		"ExternalWithoutImage": {
			reason: "A first start on the user's database says which field it lacks.",
			args:   [2]string{"", controlPlane(external)},
			want: want{1, []string{
				`Leaves it not Ready. Deployment "coder" is paused. It is unknown which Coder last ran on this data, and a later one ` +
					"would migrate it for good. Set spec.image",
				"Creates CoderControlPlane", "Creates ConfigMap", "Creates Deployment", "Creates Role ", "Creates RoleBinding",
				"Creates Service ", "Creates ServiceAccount",
			}},
		},
		"ExternalThatRuns": {
			reason: "An old manifest with no image is taken to run, so an edit of it is no first start.",
			args:   [2]string{controlPlane(external), controlPlane(external + ", podAnnotations: {a: b}")},
			want:   want{1, []string{"Restarts Coder."}},
		},
		"ExternalUpgrade": {
			reason: "And an image in its edit is an upgrade.",
			args:   [2]string{controlPlane(external), controlPlane(`image: "ghcr.io/coder/coder:v2.38.6", ` + external)},
			want:   want{1, []string{"Needs a confirmation. The pods stay as they are. The upgrade to Coder v2.38.6"}},
		},
		"UpgradeWithBackup": {
			reason: "The backup is one more object.",
			args:   [2]string{controlPlane(old + backup), controlPlane(next + backup)},
			want:   want{1, []string{"Upgrades Coder from v2.33.1 to v2.34.1. That is rehearsed while the old version serves. The database is backed up", "Restarts Coder.", "Creates Backup"}},
		},
		"Downgrade": {
			reason: "The function refuses it only against what has run.",
			args:   [2]string{controlPlane(next), controlPlane(old)},
			want:   want{2, []string{"Is refused", "spec.image: Coder v2.34.1 has run"}},
		},
		"Shrink": {
			reason: "The API server refuses it only against the old object.",
			args:   [2]string{controlPlane("database: {storage: {size: 10Gi}}"), controlPlane("database: {storage: {size: 5Gi}}")},
			want:   want{2, []string{"Is refused", `spec.database.storage.size: Invalid value: "5Gi"`}},
		},
		"Misspelt": {
			reason: "A field that the cluster would refuse is no lack of change.",
			args:   [2]string{controlPlane(""), controlPlane("replicaz: 3")},
			want:   want{2, []string{"Is refused", "spec.replicaz: unknown field"}},
		},
		"OldRefused": {
			reason: "It doesn't pass for a first start.",
			args:   [2]string{controlPlane("replicaz: 3"), controlPlane("")},
			want:   want{1, []string{"May restart or delete anything.", "spec.replicaz"}},
		},
		"OldRefusedAndRemoved": {
			reason: "An earlier spec of it may run.",
			args:   [2]string{controlPlane("replicaz: 3"), ""},
			want:   want{1, []string{"Deletes CoderControlPlane"}},
		},
		"SecretRemoved": {
			reason: "No placeholder stands in for a Secret that the edit takes away.",
			args:   [2]string{secret("hunter1") + controlPlane(envFrom), controlPlane(envFrom)},
			want:   want{1, []string{"Leaves it not Ready."}},
		},
		"RetainedAndDropped": {
			reason: "A second owner doesn't keep Crossplane from deleting what an edit drops.",
			args:   [2]string{controlPlane("networkPolicy: {enabled: true}"), controlPlane("")},
			want:   want{1, []string{`Deletes NetworkPolicy "coder-db"`}},
		},
		"RetainedAndOrphaned": {
			reason: "The data outlives its manifest.",
			args:   [2]string{controlPlane(""), ""},
			want: want{1, []string{
				"Deletes CoderControlPlane", "Deletes Deployment", "Deletes Role ", "Deletes RoleBinding", "Deletes Service ",
				"Deletes ServiceAccount", `Leaves Cluster "coder-db" in place`,
			}},
		},
		"LessSafeDatabase": {
			reason: "Neither edit changes a pod of ours.",
			args:   [2]string{controlPlane("database: {instances: 3}"), controlPlane("database: {deletionPolicy: Delete}")},
			want:   want{1, []string{`From now on Cluster "coder-db" is deleted`, "Deletes 2 of the database's 3 instances"}},
		},
		"OtherDatabase": {
			reason: "Nothing restarts until the move is confirmed.",
			args:   [2]string{controlPlane(""), controlPlane(`extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://a:hunter2@db/coder"}]`)},
			want:   want{1, []string{"Needs a confirmation."}},
		},
		"DatabaseResources": {
			reason: "Coder's pods stay, but its users notice.",
			args:   [2]string{controlPlane(""), controlPlane("database: {resources: {limits: {memory: 3Gi}}}")},
			want:   want{1, []string{"Restarts the database's only instance."}},
		},
		"DatabaseWithStandbys": {
			reason: "The instances restart one by one.",
			args:   [2]string{controlPlane("database: {instances: 2}"), controlPlane("database: {instances: 2, nodeSelector: {a: b}}")},
			want:   want{1, []string{msgRestartsDatabase}},
		},
		"DatabasePlacement": {
			reason: "New pods have the new priority class too.",
			args:   [2]string{controlPlane(""), controlPlane("database: {nodeSelector: {a: b}, priorityClassName: high}")},
			want:   want{1, []string{msgRestartsOnlyInstance}},
		},
		"StoreRegion": {
			reason: "It is a variable of the plugin's sidecar.",
			args:   [2]string{store(""), store("region: fr-par")},
			want:   want{1, []string{msgRestartsOnlyInstance}},
		},
		"StoreAuthority": {
			reason: "It is a volume of the instances, and its Secret is taken to exist.",
			args:   [2]string{store(""), store("endpointCASecretRef: {name: authority}")},
			want:   want{1, []string{msgRestartsOnlyInstance}},
		},
		"DatabaseIdentity": {
			reason: "CloudNativePG replaces no pod for it.",
			args:   [2]string{controlPlane(""), controlPlane("database: {serviceAccount: {annotations: {a: b}}}")},
			want:   want{1, []string{msgOnlyNewPods}},
		},
		"ParameterReadAtStart": {
			reason: "PostgreSQL can't reload it.",
			args:   [2]string{controlPlane(""), controlPlane(`database: {parameters: {max_connections: "200"}}`)},
			want:   want{1, []string{msgRestartsOnlyInstance}},
		},
		"ParameterOfExtension": {
			reason: "CloudNativePG loads some for their first parameter.",
			args:   [2]string{controlPlane(""), controlPlane(`database: {parameters: {pg_stat_statements.track: all}}`)},
			want:   want{1, []string{msgMayRestart}},
		},
		"DatabaseInPlace": {
			reason: "All of these are changed while it runs.",
			args: [2]string{controlPlane("database: {instances: 3, walStorage: {size: 1Gi}}"), controlPlane(`database: {instances: 3,
  walStorage: {size: 2Gi}, parameters: {work_mem: 8MB}, synchronous: {}, podLabels: {a: b}, imagePullSecrets: [{name: a}]}`)},
			want: want{1, []string{"Restarts nothing"}},
		},
		"LogVolume": {
			reason: "A pod can't gain a volume.",
			args:   [2]string{controlPlane(""), controlPlane("database: {walStorage: {size: 1Gi}}")},
			want:   want{1, []string{msgRestartsOnlyInstance}},
		},
		"ReplicasReleased": {
			reason: "The API server resets the number.",
			args:   [2]string{resource("CoderProvisioner", standalone+"replicas: 3"), resource("CoderProvisioner", standalone)},
			want:   want{1, []string{"Scales the provisioner from 3 pods to 1"}},
		},
		"Suspend": {
			reason: "That is wanted, so it is no fault.",
			args:   [2]string{controlPlane(""), controlPlane("suspended: true")},
			want:   want{1, []string{"Stops Coder.", "Stops the database."}},
		},
		"LateSelector": {
			reason: "Crossplane has chosen the Composition for good.",
			args:   [2]string{controlPlane(""), controlPlane("crossplane: {compositionSelector: {matchLabels: {coder.com/profile: production}}}")},
			want:   want{1, []string{"Gets a warning."}},
		},
		"SecondWarning": {
			reason: "A warning that was there before is no consequence of the edit.",
			args: [2]string{
				controlPlane("extraEnv: [{name: CODER_XYZZY, value: a}]"),
				controlPlane("extraEnv: [{name: CODER_XYZZY, value: a}, {name: CODER_PLUGH, value: a}]"),
			},
			want: want{1, []string{"Restarts", "Gets a warning. spec.extraEnv[1].name: CODER_PLUGH"}},
		},
		"Proxy": {
			reason: "It is no Coder, and has no database.",
			args:   [2]string{resource("WorkspaceProxy", old+proxy), resource("WorkspaceProxy", next+proxy)},
			want:   want{1, []string{"Upgrades the proxy from v2.33.1 to v2.34.1.", fmt.Sprintf(msgRolls, "the proxy")}},
		},
		"TemplateUntested": {
			reason: "Nothing stands between the edit and people.",
			args:   [2]string{template("", ""), template("ref: v2", "skipRehearsal: true")},
			want:   want{1, []string{version(msgUntested), "Stops rehearsing"}},
		},
		"TemplateRehearsed": {
			reason: "That is the default, and it names the lines that let a waiting version go.",
			args:   [2]string{template("", ""), template("ref: v2", "")},
			want:   want{1, []string{version(msgRehearsed)}},
		},
		"TemplateApprovedUnrehearsed": {
			reason: "An approval also counts without manual promotion.",
			args:   [2]string{template("", ""), template("", "approvedVersion: v2")},
			want:   want{1, []string{"Lets version v2"}},
		},
		"TemplateTested": {
			reason: "A rollout follows the new version.",
			args:   [2]string{template("", moved), template("", moved+"variables: [{name: a, value: b}]")},
			want:   want{1, []string{version(msgTested), "Moves the stopped workspaces"}},
		},
		"TemplateHeld": {
			reason: "A render takes the approval as given, and still says that it is needed.",
			args:   [2]string{template("", manual+moved), template("path: b", manual+moved)},
			want:   want{1, []string{version(msgTestedAndHeld), "Moves the stopped workspaces"}},
		},
		"TemplateApproved": {
			reason: "That makes no version.",
			args:   [2]string{template("", manual), template("", manual+"approvedVersion: v2")},
			want:   want{1, []string{"Lets version v2"}},
		},
		"TemplateNoLongerTested": {
			reason: "A bare key is no value.",
			args:   [2]string{template("", "test: {}"), template("", "test: null")},
			want:   want{1, []string{"Stops testing"}},
		},
		"TemplateRolledOut": {
			reason: "Workspaces may be outdated already.",
			args:   [2]string{template("", ""), template("", moved)},
			want:   want{1, []string{"Moves the stopped workspaces"}},
		},
		"TemplateSettings": {
			reason: "They make no version.",
			args:   [2]string{template("", moved), template("interval: 5m", moved+"displayName: T")},
			want:   want{1, []string{"Restarts nothing"}},
		},
		"Removed": {
			reason: "The loss of the data comes first.",
			args:   [2]string{controlPlane("database: {deletionPolicy: Delete}"), ""},
			want: want{1, []string{
				"Deletes CoderControlPlane", `Deletes Cluster "coder-db", with all`, "Deletes Deployment", "Deletes Role ", "Deletes RoleBinding",
				"Deletes Service ", "Deletes ServiceAccount",
			}},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, code := run(t, cli.Env{}, tc.args[:]...)
			if diff := cmp.Diff(tc.want, want{code, said(out, tc.want.Said)}); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s\n%s", tc.reason, diff, out)
			}
		})
	}
}

func TestConfirmedMove(t *testing.T) {
	on := func(host string) string {
		return controlPlane(`image: "ghcr.io/coder/coder:v2.34.1", extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://` + host + `/coder"}]`)
	}
	held, _ := run(t, cli.Env{}, on("a"), on("b"))
	annotation := regexp.MustCompile(`(coder\.com/[a-z-]+)=(\w+)`).FindStringSubmatch(held)
	if annotation == nil {
		t.Fatalf("the output names no annotation that confirms the move:\n%s", held)
	}

	confirmed := strings.Replace(on("b"), "team}", fmt.Sprintf("team, annotations: {%s: %q}}", annotation[1], annotation[2]), 1)
	out, _ := run(t, cli.Env{}, on("a"), confirmed)
	want := []string{msgRecreates + " The new pods run on another database."}
	table.Check(t, "At rest the strategy is RollingUpdate again, so only the passes show the downtime.\n"+out, want, said(out, want))
}

func TestScratch(t *testing.T) {
	verified := controlPlane("database: {backup: {verify: true, volumeSnapshot: {}}}")
	s, err := (&Cmd{}).readSide(&cli.Env{In: strings.NewReader(verified)}, cli.Stdin)
	must(t, err)
	outcomes, err := s.Render(t.Context(), s.Input)
	must(t, err)
	after := outcomes[0]
	must(t, after.Err)

	end := *after.End
	before := after
	before.End = &end
	for _, kind := range []string{"Cluster", "Job"} {
		o := manifest.New("v1", kind, "team", "coder-db-verify-1")
		xcrd.SetCompositionResourceName(o, "coder-scratch-"+kind)
		end.Composed = append(slices.Clip(end.Composed), o)
	}
	got := pair{before: stateOf(before), after: stateOf(after)}.consequences()
	table.Check(t, "A verification that ends meanwhile is no loss of data.", nil, got)
}

func TestText(t *testing.T) {
	const want = `CoderControlPlane team/coder
  Restarts Coder. Each old pod serves until a new one is ready.

  CoderControlPlane coder
    + spec.extraArgs: ["--oidc-client-secret","(hidden)"]
    ~ spec.extraEnv[API_TOKEN].value: "(hidden)" -> "(hidden)"
    - spec.extraEnv[A].value: "1"

  Deployment coder
    ~ spec.template.spec.containers[coder].args: ["server"] -> ["server","--oidc-client-secret","(hidden)"]
    ~ spec.template.spec.containers[coder].env[API_TOKEN].value: "(hidden)" -> "(hidden)"
    - spec.template.spec.containers[coder].env[A].value: "1"
`
	got, _ := run(t, cli.Env{},
		controlPlane(`extraEnv: [{name: A, value: "1"}, {name: B, value: "2"}, {name: API_TOKEN, value: hunter1}]`),
		controlPlane(`extraEnv: [{name: B, value: "2"}, {name: API_TOKEN, value: hunter2}], extraArgs: [--oidc-client-secret, hunter3]`))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestFleetSummary(t *testing.T) {
	in := func(namespace, spec string) string {
		return strings.Replace(controlPlane(spec), "namespace: team", "namespace: "+namespace, 1)
	}
	got, _ := run(t, cli.Env{},
		in("same", "")+in("edited", "")+in("refused", "")+in("gone", ""),
		in("same", "")+in("edited", "podLabels: {a: b}")+in("refused", "replicas: many"))
	const want = "3 of the 4 manifests are listed above. Refused: CoderControlPlane refused/coder. Deleted: CoderControlPlane gone/coder.\n"
	if !strings.HasSuffix(got, want) {
		t.Errorf("want it to end in %q, got:\n%s", want, got)
	}
}

func TestLongValuesDoNotFillTheScreen(t *testing.T) {
	variable := func(value string) string { return "extraEnv: [{name: A, value: " + value + "}]" }
	long := strings.Repeat("a", 100_000)
	var keys strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&keys, "k%d: a, ", i)
	}
	for want, specs := range map[string][2]string{
		"(cut: -o yaml has all)":      {"", variable(long)},
		"aaa-then-this":               {variable(long), variable(long + "-then-this")},
		"shorten spec.extraEnv":       {"", variable(strings.Repeat("a", 4<<20))},
		"shorten spec.podAnnotations": {"", "podAnnotations: {" + keys.String() + "}"},
	} {
		got, _ := run(t, cli.Env{}, controlPlane(specs[0]), controlPlane(specs[1]))
		if !strings.Contains(got, want) || len(got) > 3000 {
			t.Errorf("want a short text with %q, got %d bytes: %.3000s", want, len(got), got)
		}
	}
}

func TestManagedResources(t *testing.T) {
	plane := controlPlane("")
	withUser := plane + "---\n{apiVersion: coder.m.crossplane.io/v1alpha1, kind: User, metadata: {name: ada}}\n"
	removed, _ := run(t, cli.Env{}, withUser, plane)
	table.Check(t, "A removal that isn't compared should be named: "+removed, true, strings.Contains(removed, "kubectl diff for User"))
	same, _ := run(t, cli.Env{}, withUser, withUser)
	table.Check(t, "One that stays should not.", "", same)
}
