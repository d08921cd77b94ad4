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

// tester is the user who owns the test workspaces of an organization. A build hands Terraform its owner's token.
func (e *external) tester() string { return fmt.Sprintf("coderplane-test-%.8s", e.org) }

func (e *external) testerEmail() string { return e.tester() + "@coderplane.invalid" }

func (e *external) lockTester() (unlock func()) {
	testers.LockKey(e.tester())
	return func() { _ = testers.UnlockKey(e.tester()) } // It never fails.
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

// ensureTester makes an account that has no role, and that no one can sign in to.
func (e *external) ensureTester(ctx context.Context) error {
	user, err := coder.Found(e.Coder.User(ctx, e.tester()))
	if err != nil {
		return reconciler.Wrap(err, "get the user for tests")
	}
	switch judgeTester(user, e.testerEmail()) {
	case testerUsable:
		return nil
	case testerTaken:
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTesterTaken, e.tester())
	case testerHasPassword:
		err := e.Coder.DeleteUser(ctx, user.ID)
		if coder.Is(err, coder.InUse) {
			return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTesterInUse, e.tester())
		}
		if err != nil {
			return reconciler.Wrap(err, "replace the user for tests")
		}
	}
	_, err = e.Coder.CreateUserWithOrgs(ctx, codersdk.CreateUserRequestWithOrgs{
		Username: e.tester(), Email: e.testerEmail(), Name: "Template tests", UserLoginType: testerLogin,
		OrganizationIDs: []uuid.UUID{e.org},
	})
	return reconciler.Wrap(err, "make the user for tests")
}

// freeSeat deletes the tester if it takes a licence seat. A new account is dormant and takes none, until a template
// uses its owner's token. Coder has no call that makes it dormant again.
func (e *external) freeSeat(ctx context.Context) error {
	defer e.lockTester()()
	user, err := coder.Found(e.Coder.User(ctx, e.tester()))
	if err != nil {
		return reconciler.Wrap(err, "get the user for tests")
	}
	if judgeTester(user, e.testerEmail()) != testerUsable || user.Status != codersdk.UserStatusActive {
		return nil
	}
	err = e.Coder.DeleteUser(ctx, user.ID)
	if coder.Is(err, coder.InUse) { // Another template's test is under way, and frees the seat at its end.
		return nil
	}
	return reconciler.Wrap(err, "delete the user for tests")
}
