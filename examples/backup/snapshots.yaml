# Weekly backups by volume snapshot, which need a CSI driver that can take them and no plugin.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  database:
    backup:
      schedule: "0 3 * * 0"
      volumeSnapshot:
        className: csi-snapshots
