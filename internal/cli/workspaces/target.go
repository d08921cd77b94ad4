package workspaces

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/inventory"
)

// A target is a control plane, with the connections to its Coder and its cluster.
type target struct {
	name   string
	isCopy bool
	kube   client.Client
	coder  *coder
	reach  inventory.Reach
}

func connect(ctx context.Context, env *cli.Env, flags Flags) (*target, error) {
	for _, namespace := range flags.WorkspaceNamespace {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf(msgBadNamespace, namespace)
		}
	}
	cluster, err := env.Connect()
	if err != nil {
		return nil, err
	}
	controlPlane, err := status.FindControlPlane(ctx, cluster, cluster.Namespace, flags.Name)
	if err != nil {
		return nil, err
	}

	token, err := readToken(ctx, env, cluster, controlPlane, flags.TokenFile)
	if err != nil {
		return nil, err
	}
	api, err := dial(cluster, controlPlane, flags.URL, token)
	if err != nil {
		return nil, err
	}
	if err := requireOwner(ctx, api); err != nil {
		return nil, err
	}

	// A tenant may not look through other namespaces. A warning then names each that they need to pass.
	reach, err := inventory.FindReach(ctx, cluster, cluster.Namespace)
	if err != nil && !kerrors.IsForbidden(err) {
		return nil, err
	}
	for _, namespace := range flags.WorkspaceNamespace {
		reach.Add(namespace)
	}
	database := controlPlane.Status.Database
	isCopy := database != nil && database.Copy
	return &target{name: controlPlane.GetName(), isCopy: isCopy, kube: cluster, coder: api, reach: reach}, nil
}

func (t *target) request() inventory.Request {
	return inventory.Request{Coder: t.coder, Kube: t.kube, Reach: t.reach}
}

// advice says what to do about mismatches.
func (t *target) advice() string {
	if t.isCopy {
		return msgCopyAdvice
	}
	return fmt.Sprintf(msgAdvice, "coderplane workspaces repair "+t.name+" -n "+t.reach.Home)
}

// readToken returns the token in a file, or with no file that of the operator.
func readToken(
	ctx context.Context, env *cli.Env, kube client.Reader, controlPlane *status.ControlPlane, file string,
) (string, error) {
	if file != "" {
		content, err := env.ReadFile(file)
		if err != nil {
			return "", err
		}
		return asToken(content)
	}
	ref := controlPlane.Status.OperatorTokenSecretRef
	if ref == nil {
		return "", fmt.Errorf(msgNoOperator, controlPlane)
	}
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: controlPlane.GetNamespace(), Name: string(ref.Name)}
	if err := kube.Get(ctx, key, &secret); err != nil {
		return "", fmt.Errorf(msgNoSecret, err)
	}
	return asToken(secret.Data[ref.KeyOr(provider.KeyToken)])
}

func asToken(content []byte) (string, error) {
	words := strings.Fields(string(content))
	if len(words) != 1 {
		return "", errors.New(msgNotAToken)
	}
	return words[0], nil
}

// requireOwner refuses a token to which other people's workspaces would seem not to exist.
func requireOwner(ctx context.Context, api *coder) error {
	type role struct{ Name string }
	type user struct {
		Username string
		Roles    []role
	}
	me, err := inventory.Get[user](ctx, api, "/api/v2/users/me")
	if err != nil {
		return err
	}
	if !slices.Contains(me.Roles, role{Name: "owner"}) {
		return fmt.Errorf(msgNotAnOwner, me.Username)
	}
	return nil
}
