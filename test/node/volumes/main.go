// Command volumes is the test node's default storage class: a folder for each claim, removed with it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	className   = "standard"
	provisioner = "test.coder.com/folder"

	// annotationProvisioner keeps Kubernetes from trying to delete the volume itself.
	annotationProvisioner = "pv.kubernetes.io/provisioned-by"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: volumes FOLDER")
	}
	if err := run(ctrl.SetupSignalHandler(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, root string) error {
	ctrl.SetLogger(zap.New())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return fmt.Errorf("cannot create the manager: %w", err)
	}
	f := folders{kube: mgr.GetClient(), root: root}

	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        className,
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner: provisioner,
	}
	if err := f.kube.Create(ctx, class); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("cannot create the storage class: %w", err)
	}
	claims := ctrl.NewControllerManagedBy(mgr).For(&corev1.PersistentVolumeClaim{})
	if err := claims.Complete(reconcile.AsReconciler(f.kube, provision{f})); err != nil {
		return fmt.Errorf("cannot watch claims: %w", err)
	}
	volumes := ctrl.NewControllerManagedBy(mgr).For(&corev1.PersistentVolume{})
	if err := volumes.Complete(reconcile.AsReconciler(f.kube, reclaim{f})); err != nil {
		return fmt.Errorf("cannot watch volumes: %w", err)
	}
	return mgr.Start(ctx)
}

// folders has what both controllers need. Each volume is a folder of its name below root.
type folders struct {
	kube client.Client
	root string
}

// provision makes a volume for each claim of our class.
type provision struct{ folders }

func (p provision) Reconcile(ctx context.Context, claim *corev1.PersistentVolumeClaim) (ctrl.Result, error) {
	ours := ptr.Deref(claim.Spec.StorageClassName, "") == className
	bound := claim.Spec.VolumeName != ""
	if !ours || bound {
		return ctrl.Result{}, nil
	}
	name := "pvc-" + string(claim.UID)
	path := filepath.Join(p.root, name)
	if err := os.MkdirAll(path, 0o755); err != nil {
		return ctrl.Result{}, err
	}
	// The kubelet applies no fsGroup to a hostPath volume.
	if err := os.Chmod(path, 0o777); err != nil {
		return ctrl.Result{}, err
	}
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotationProvisioner: provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName:              className,
			AccessModes:                   claim.Spec.AccessModes,
			Capacity:                      claim.Spec.Resources.Requests,
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}},
		},
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(p.kube.Create(ctx, volume))
}

// reclaim deletes each volume of ours whose claim has gone, with its folder.
type reclaim struct{ folders }

func (r reclaim) Reconcile(ctx context.Context, volume *corev1.PersistentVolume) (ctrl.Result, error) {
	ours := volume.Annotations[annotationProvisioner] == provisioner
	released := volume.Status.Phase == corev1.VolumeReleased
	retained := volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete
	if !ours || !released || retained {
		return ctrl.Result{}, nil
	}
	if err := os.RemoveAll(filepath.Join(r.root, volume.Name)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreNotFound(r.kube.Delete(ctx, volume))
}
