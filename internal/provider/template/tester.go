package template

import (
	"context"
	"fmt"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/keymutex"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// testerLogin makes an account that has no password. Coder takes this login type even while GitHub sign-in or
// passwords are off, and lets in only a GitHub user with a verified address that matches. No address under .invalid
// can be verified. The login type none would be plainer, but after 2.35 it needs a licence.
const testerLogin = codersdk.LoginTypeGithub

// testers keeps one template from deleting the tester just as another gives it a workspace.
var testers = keymutex.NewHashed(64)

// A tester is the user who owns the test workspaces of an organization. No person's account will do, since a build
// hands Terraform its owner's token.
type tester struct{ org uuid.UUID }

func testerOf(org uuid.UUID) tester { return tester{org: org} }

func (t tester) name() string { return fmt.Sprintf("coderplane-test-%.8s", t.org) }

func (t tester) email() string { return t.name() + "@coderplane.invalid" }

func (t tester) lock() (unlock func()) {
	testers.LockKey(t.name())
	return func() { _ = testers.UnlockKey(t.name()) } // It never fails.
}

// A testerState says what can be done with the account that has the tester's name.
type testerState int

const (
	testerMissing testerState = iota
	testerUsable
	// testerHasPassword is what an upgrade of Coder beyond 2.35 makes of the login type none. Nothing shows whether
	// someone has set the password since, so the account is replaced.
	testerHasPassword
	testerTaken
)

func judgeTester(user *codersdk.User, email string) testerState {
	if user == nil {
		return testerMissing
	}
	if user.Email != email || len(user.Roles) > 0 || user.Status == codersdk.UserStatusSuspended {
		return testerTaken
	}
	switch user.LoginType {
	case testerLogin, codersdk.LoginTypeNone:
		return testerUsable
	case codersdk.LoginTypePassword:
		return testerHasPassword
	}
	return testerTaken
}

// ensure makes an account that has no role, and that no one can sign in to.
func (t tester) ensure(ctx context.Context, api *coder.Client) error {
	user, err := coder.Found(api.User(ctx, t.name()))
	if err != nil {
		return reconciler.Wrap(err, "get the user for tests")
	}
	switch judgeTester(user, t.email()) {
	case testerUsable:
		return nil
	case testerTaken:
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTesterTaken, t.name())
	case testerHasPassword:
		err := api.DeleteUser(ctx, user.ID)
		if coder.Is(err, coder.InUse) {
			return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTesterInUse, t.name())
		}
		if err != nil {
			return reconciler.Wrap(err, "replace the user for tests")
		}
	}
	_, err = api.CreateUserWithOrgs(ctx, codersdk.CreateUserRequestWithOrgs{
		Username: t.name(), Email: t.email(), Name: "Template tests", UserLoginType: testerLogin,
		OrganizationIDs: []uuid.UUID{t.org},
	})
	return reconciler.Wrap(err, "make the user for tests")
}

// freeSeat deletes the tester if it takes a licence seat. A new account is dormant and takes none, until a template
// uses its owner's token. Coder has no call that makes it dormant again.
func (t tester) freeSeat(ctx context.Context, api *coder.Client) error {
	unlock := t.lock()
	defer unlock()

	user, err := coder.Found(api.User(ctx, t.name()))
	if err != nil {
		return reconciler.Wrap(err, "get the user for tests")
	}
	if judgeTester(user, t.email()) != testerUsable || user.Status != codersdk.UserStatusActive {
		return nil
	}
	err = api.DeleteUser(ctx, user.ID)
	if coder.Is(err, coder.InUse) { // Another template's test is under way, and frees the seat at its end.
		return nil
	}
	return reconciler.Wrap(err, "delete the user for tests")
}
