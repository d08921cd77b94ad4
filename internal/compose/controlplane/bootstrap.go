package controlplane

import (
	"cmp"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/exposure"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyInitializer = plan.KeyPrefix + "init-"
	keyOperator    = keyInitializer + "operator-access"
	keyLicense     = keyInitializer + "license"
	keyAdmin       = keyInitializer + "admin-"
	keyTemplate    = keyInitializer + "template-"

	// noteDatabase names the database that a managed resource was made for. On another database its
	// status would mislead, so it is dropped and made anew.
	noteDatabase = "coder.com/database"
	// noteDone remembers that an initializer has completed once.
	noteDone = "coder.com/initialized"
)

// keepInCoder are the policies of all that a control plane composes: when it goes, Coder's data stays.
var keepInCoder = []xpv2.ManagementAction{xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate}

// bootstrap composes the initializers: operator access, then all that needs it.
type bootstrap struct {
	*controlPlane

	// usable is false if the provider would reach someone else's Service, or with someone else's config.
	usable bool
	// hasAccess is true once operator access has completed.
	hasAccess bool
	steps     []step
}

// A step is one initializer, or the revocation of one.
type step struct {
	name  string
	done  bool
	state managed.State
	// removal is true while someone who has left the list may still be an owner.
	removal bool
}

// initialize puts each initializer that exists or whose turn has come, and reports on them.
func (c *controlPlane) initialize(e *exposure.Exposure) {
	c.status.Initializers = []string{}
	if !c.spec.Bootstrap.On() {
		return
	}
	token := v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(names.OperatorSecret(c.Name))}
	b := &bootstrap{controlPlane: c, usable: managed.PutConfig(c.Workload, e.Status.URL, token) && !e.Service.Taken}
	b.putOperator()
	b.putLicense()
	b.putAdmins()
	b.putTemplates()

	for _, s := range b.steps {
		if !s.done {
			b.status.Initializers = append(b.status.Initializers, s.name)
		}
	}
	b.db.Record.Bootstrapped = b.db.Record.Bootstrapped || len(b.status.Initializers) == 0
	b.report()
}

// operator returns the OperatorAccess of this database, or nil.
func (c *controlPlane) operator() *provider.OperatorAccess {
	return onDatabase(c, managed.OperatorAccesses, keyOperator)
}

func (b *bootstrap) putOperator() {
	params := provider.OperatorAccessParameters{SecretName: names.OperatorSecret(b.Name), SecretOwner: b.secretOwner()}
	if ref := b.spec.Bootstrap.OperatorSecretRef; ref != nil {
		params.CredentialsSecretRef = &provider.Reference{Name: string(ref.Name)}
	} else if source := b.db.ClonedFrom(); source != "" {
		params.CredentialsSecretRef = &provider.Reference{Name: names.OperatorSecret(source)}
	}

	// Made only once this database's server answers, so that it neither fails first nor asks an older server.
	turn := b.db.InUse() && b.Serving()
	s := putStep(b, "operator-access", keyOperator, managed.OperatorAccesses, turn, &provider.OperatorAccess{
		TypeMeta:   managed.OperatorAccesses.TypeMeta,
		ObjectMeta: b.Meta(b.DeploymentName, nil, nil),
		Spec:       provider.OperatorAccessSpec{ManagedResourceSpec: managed.Spec(b.Workload, keepInCoder...), ForProvider: params},
	})

	switch s.state.Reason {
	case provider.ReasonOwnerExists:
		s.state.Message = "Coder has an owner already: name a Secret with an owner's token, or email and password, in spec.bootstrap.operatorSecretRef."
	case provider.ReasonLockedOut:
		s.state.Message = "The operator's token no longer works, and password sign-in is off: set the annotation " + v1alpha1.AnnotationAllowPasswordAuth +
			"=true until this clears, or give an owner's token in spec.bootstrap.operatorSecretRef."
	}
	if b.hasAccess = s.done; b.hasAccess {
		b.status.OperatorTokenSecretRef = &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(params.SecretName), Key: provider.KeyToken}
	}
}

func (b *bootstrap) putLicense() {
	ref := b.spec.LicenseSecretRef
	if ref == nil {
		return
	}
	putStep(b, "license", keyLicense, managed.Licenses, b.hasAccess, &provider.License{
		TypeMeta:   managed.Licenses.TypeMeta,
		ObjectMeta: b.Meta(b.DeploymentName, nil, nil),
		Spec: provider.LicenseSpec{
			ManagedResourceSpec: managed.Spec(b.Workload, keepInCoder...),
			ForProvider:         provider.LicenseParameters{SecretRef: provider.SecretKeyReference{Name: string(ref.Name), Key: ref.KeyOr(provider.KeyLicense)}},
		},
	})
}

func (b *bootstrap) putTemplates() {
	if b.db.Status.Copy {
		return // It has the original's templates, and no provisioner to import others.
	}
	for _, t := range b.spec.Templates {
		id := templateID(t)
		t.AdoptExisting = t.AdoptExisting || b.Adopt
		// A template that runs in Coder is done, even if this content of it fails.
		existing := onDatabase(b.controlPlane, managed.Templates, keyTemplate+id)
		s := putStep(b, "template/"+id, keyTemplate+id, managed.Templates, b.hasAccess, &provider.Template{
			TypeMeta:   managed.Templates.TypeMeta,
			ObjectMeta: b.Meta(names.Object(b.DeploymentName+"."+id), nil, nil),
			Spec:       provider.TemplateSpec{ManagedResourceSpec: managed.Spec(b.Workload, keepInCoder...), ForProvider: t},
		})
		s.done = s.done || existing != nil && existing.Status.AtProvider.ActiveVersionID != ""
	}
}

// secretOwner ties credentials to a composed database. Those of an external one have no owner, and stay.
func (c *controlPlane) secretOwner() *provider.SecretOwner {
	if cluster := c.db.Cluster; cluster != nil && cluster.UID != "" {
		return &provider.SecretOwner{APIVersion: cluster.APIVersion, Kind: cluster.Kind, Name: cluster.Name, UID: cluster.UID}
	}
	return nil
}

type resource[T any] interface {
	*T
	managed.Resource
	plan.Object
}

// onDatabase returns the composed resource with a key, unless it was made for another database.
func onDatabase[T any, R resource[T]](c *controlPlane, kind plan.Kind[T], key string) R {
	existing := R(kind.ByKey(c.Observed, key))
	if existing == nil || existing.GetDeletionTimestamp() != nil || existing.GetAnnotations()[noteDatabase] != string(c.db.ID) {
		return nil
	}
	return existing
}

func done(r metav1.Object) bool { return r.GetAnnotations()[noteDone] != "" }

// putStep puts a managed resource if it exists or its turn has come, and records how it fares.
func putStep[T any, R resource[T]](b *bootstrap, name, key string, kind plan.Kind[T], turn bool, desired R) *step {
	b.steps = append(b.steps, step{name: name})
	s := &b.steps[len(b.steps)-1]

	existing := onDatabase[T, R](b.controlPlane, kind, key)
	_, composed := b.Composed(key)
	if existing == nil && (composed || !turn || !b.usable) {
		return s
	}
	d := b.Put(key, desired)
	s.state = managed.StateOf(d, existing)
	s.done = s.state.Ready || existing != nil && done(existing)

	d.Note(noteDatabase, string(b.db.ID))
	if s.done {
		d.Note(noteDone, "true")
	}
	return s
}

// report sets Initialized for the steps that have never completed, and CoderSynced for the rest.
func (b *bootstrap) report() {
	failing := func(done bool) *step {
		if i := slices.IndexFunc(b.steps, func(s step) bool { return s.done == done && s.state.Failing() }); i >= 0 {
			return &b.steps[i]
		}
		return nil
	}

	initialized := plan.Met(v1alpha1.TypeInitialized)
	if pending := b.status.Initializers; len(pending) > 0 {
		s := cmp.Or(failing(false), &step{name: plan.Some(pending)})
		initialized = s.state.Condition(v1alpha1.TypeInitialized, v1alpha1.ReasonInitializing, s.name)
		if !b.Serving() && !b.hasAccess {
			initialized = plan.Unmet(v1alpha1.TypeInitialized, v1alpha1.ReasonInitializing, "Waiting for Coder to start: see the condition WorkloadReady.")
		}
	}
	b.Report(initialized)

	synced := plan.Met(v1alpha1.TypeCoderSynced)
	removal := slices.IndexFunc(b.steps, func(s step) bool { return s.removal })
	switch s := failing(true); {
	case s != nil && !b.suspended():
		synced = s.state.Synced(s.name)
	case removal >= 0:
		synced = managed.State{}.Condition(v1alpha1.TypeCoderSynced, v1alpha1.ReasonWaiting, b.steps[removal].name)
	}
	b.Report(synced)
}
