#!/usr/bin/env bash
# A single-node Kubernetes with a real kubelet, sealed in its own network, mount and PID namespaces:
# it has no route out, and ending its first process ends all of it. It needs root, and lives in NODE_DIR.
#
#   node.sh up            start it, and wait until the node is Ready
#   node.sh run CMD...    run CMD in its network, with KUBECONFIG and REGISTRY set
#   node.sh down          end it, and delete its state
set -euo pipefail

dir=${NODE_DIR:?NODE_DIR must name a folder for the state of the node}
state=$dir/state
ip=10.99.0.1
pods=10.244.0.0/24
export KUBECONFIG=$state/super-admin.conf KUBECACHEDIR=$state/kubectl REGISTRY=$ip:5000

fail() { echo "$*" >&2; exit 1; }

start() { "${@:2}" >"$state/log/$1.log" 2>&1 & }

# The folder is among the first process's arguments, so a process ID that was reused is not mistaken for it.
running() { [[ -f $dir/pid ]] && grep -qsazxF "$state" "/proc/$(<"$dir/pid")/cmdline"; }

seal() {
  hostname node
  mount --make-rshared /
  mount -t tmpfs tmpfs /run
  mount --bind "$state/var-lib" /var/lib
  mount --bind "$state/var-log" /var/log
  # The kubelet insists on these machine-wide settings. Show it private copies instead.
  for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
    copy=$state/$(basename "${setting%=*}")
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
  done
  ip link set lo up
  ip link add node0 up type bridge
  ip addr add $ip/24 dev node0
  ip route add default dev node0 # Service addresses need a route before they are rewritten.
  sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
}

configure() {
  local cluster=(--cert-dir "$state/pki" --apiserver-advertise-address "$ip" --kubernetes-version "$(kubeadm version -o short)")
  kubeadm init phase certs all "${cluster[@]}"
  kubeadm init phase kubeconfig super-admin --kubeconfig-dir "$state" "${cluster[@]}"
  cat >cni/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "$pods"}]], "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >containerd.toml <<END
version = 2
root = "$state/containerd"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$REGISTRY/pause:1"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_cgroup = true
  disable_hugetlb_controller = true
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "$state/cni"}
  # So that default image names work unchanged: a/b of any registry is a/b in the local one.
  [plugins."io.containerd.grpc.v1.cri".registry.mirrors."*"]
    endpoint = ["http://$REGISTRY"]
END
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $state/pki/ca.crt}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
clusterDNS: [$ip]
clusterDomain: cluster.local
resolvConf: ""
serializeImagePulls: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
# Without cgroups for pods, the kubelet panics when it looks whether a pod with a sidecar needs resizing.
featureGates: {KubeletInUserNamespace: true, InPlacePodVerticalScaling: false}
END
  printf '.:53 {\n bind %s\n kubernetes cluster.local {\n  kubeconfig %s\n }\n}\n' $ip "$KUBECONFIG" >Corefile
}

serve() {
  cd "$1"
  seal
  configure
  start etcd etcd --data-dir /run/etcd
  start registry crane registry serve --address "$REGISTRY" --disk registry
  start containerd containerd -c containerd.toml
  start apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $ip \
    --service-cluster-ip-range 10.96.0.0/16 --authorization-mode RBAC --client-ca-file pki/ca.crt \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --tls-cert-file pki/apiserver.crt --tls-private-key-file pki/apiserver.key \
    --service-account-key-file pki/sa.pub --service-account-signing-key-file pki/sa.key \
    --service-account-issuer https://kubernetes.default.svc --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate pki/apiserver-kubelet-client.crt --kubelet-client-key pki/apiserver-kubelet-client.key
  until kubectl get --raw /readyz &>/dev/null; do sleep 1; done
  # With one node, evicting its pods because it was starved for a moment helps nobody.
  # A namespace whose database is slow to stop would otherwise be left for five minutes.
  start controllers kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --controllers '*,-node-lifecycle-controller' --kube-api-qps 200 --kube-api-burst 300 --namespace-sync-period 5s \
    --service-account-private-key-file pki/sa.key --root-ca-file pki/ca.crt
  start scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false
  start kubelet kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --node-ip $ip
  start proxy kube-proxy --kubeconfig "$KUBECONFIG" --cluster-cidr $pods --conntrack-max-per-core 0 \
    --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
  start dns coredns -conf Corefile
  start volumes volumes /run/volumes
  wait
}

run() {
  running || fail "No node runs in $dir: start one with make dev."
  nsenter -t "$(<"$dir/pid")" -n "$@"
}

up() {
  running && return
  ((EUID == 0)) || fail "The node needs root."
  [[ -d /proc/sys/net/bridge ]] || modprobe br_netfilter
  down
  mkdir -p "$state"/{log,cni,var-lib,var-log,registry}
  setsid env -i PATH="$PATH" HOME="$state" NODE_DIR="$dir" \
    unshare --net --mount --pid --uts --fork --kill-child --mount-proc "$(realpath "$0")" serve "$state" \
    </dev/null >"$state/log/node.log" 2>&1 &
  echo $! >"$dir/pid"
  for _ in {1..300}; do
    sleep 1
    running || break
    if run kubectl wait node/node --for condition=Ready --timeout 0 &>/dev/null; then
      run kubectl taint node node node.kubernetes.io/not-ready- >/dev/null # The lifecycle controller's job.
      return
    fi
  done
  tail -n 20 "$state"/log/*.log >&2
  fail "The node did not become Ready."
}

down() {
  if running; then
    local pid=$(<"$dir/pid") first
    first=$(pgrep -P "$pid" || true)
    kill -9 "$pid"
    # The first process of a PID namespace is the last to go.
    while [[ -n $first ]] && ps -o stat= -p "$first" | grep -qv Z; do sleep 0.2; done
  fi
  # Killed containers leave their empty cgroups behind; remove those, by container ID.
  for task in "$state"/containerd/io.containerd.runtime.v2.task/k8s.io/*; do
    if [[ -d $task ]]; then find /sys/fs/cgroup -depth -type d -name "${task##*/}" -exec rmdir {} + || true; fi
  done
  rm -rf "$state" "$dir/pid"
}

case ${1:-} in
up | down | run | serve) "$@" ;;
*) sed -n '2,7s/^# \?//p' "$0" >&2; exit 2 ;;
esac
