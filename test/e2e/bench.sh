#!/usr/bin/env bash
# Runs the benchmarks whose whole names match $BENCH. The node has no route out, so they are compiled outside it.
set -euo pipefail

bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT
export FUNCTION=$bin/fn PROVIDER=$bin/provider COMMAND=$bin/coderplane
go build -buildvcs=false -o "$bin" ./fn ./provider ./cmd/coderplane
go test -c -tags e2e -o "$bin/e2e.test" ./test/e2e
cd test/e2e

wanted() { [[ $1 =~ ^($BENCH)$ ]]; }

# measure NAME ROUNDS
measure() {
  wanted "$1" || return 0
  ../node/node.sh run "$bin/e2e.test" -test.timeout 1h -test.run '^$' -test.bench "^Benchmark$1\$" -test.benchtime "$2x" -fleet "$BENCH_FLEET"
  measured=1
}

measure ApplyToReady "$BENCH_ROUNDS"
measure FirstStart "$BENCH_ROUNDS"
measure Edits 1
measure GoodEdits 1
measure Rollouts 1
measure Upgrades 1
measure PushToActive "$BENCH_ROUNDS"
measure Failover "$BENCH_ROUNDS"
measure Fleet 1
measure Crowd 1

# The add-ons come last, so that they take nothing from the other measurements.
if wanted DatabaseEdits || wanted GoingBack || wanted Commands; then
  make -sC ../.. e2e-addons
  ../node/node.sh run "$PWD/../node/addons.sh" >&2
fi
measure DatabaseEdits 1
measure GoingBack 1
measure Commands 1
[[ ${measured:-} ]] || { echo "BENCH=$BENCH matches none of ApplyToReady, FirstStart, Edits, GoodEdits, Rollouts, Upgrades, GoingBack, DatabaseEdits, Commands, PushToActive, Failover, Fleet and Crowd." >&2; exit 1; }
