# Waits until Coder serves, and then asks it what only a Coder with its data can answer. If all is well it exits with
# 0, and writes the milliseconds of the migration to the file $REPORT.
set -u
export PGHOST=$SHARED PGUSER=coder PGDATABASE=postgres PGAPPNAME=check

fail() {
  echo "error: $*"
  exit 1
}

ask() { psql --no-psqlrc --no-align --tuples-only --command="$1" 2>/dev/null; }

# get prints the status code for a path. PostgreSQL's image has no HTTP client, so this uses bash's own sockets.
get() (
  exec 2>/dev/null 3<>"/dev/tcp/$ADDRESS/$PORT" || exit
  printf 'GET %s HTTP/1.0\r\nHost: localhost\r\nCoder-Session-Token: %s\r\n\r\n' "$1" "${2-}" >&3
  read -r -t 5 _ code _ <&3 && echo "$code"
)

# Coder is silent until it has migrated, which may take hours. So only the time counts in which it has no long
# transaction. If it exits instead, its own error says why.
idle="SELECT coalesce(bool_and(xact_start IS NULL OR xact_start > now() - interval '2 s'), true) FROM pg_stat_activity
  WHERE backend_type = 'client backend' AND application_name <> 'check'"
SECONDS=0
until [ "$(get /healthz)" = 200 ]; do
  [ "$(ask "$idle")" = t ] || SECONDS=0
  ((SECONDS < PATIENCE)) || fail "Coder runs, but doesn't answer on port $PORT of the pod's address"
  sleep 0.5
done

token=$(cat "$SHARED/token" 2>/dev/null)
if [ -n "$token" ]; then
  code=$(get /api/v2/users/me "$token")
  [ "$code" = 200 ] || fail "Coder serves, but answers the operator's token with ${code:-nothing}"
fi

# A restore makes the database if the backup lacks it, and Coder would serve that too.
if [ -n "${NO_USER_CODE-}" ]; then
  code=$(get /api/v2/users/first)
  [ "$code" != 404 ] || exit "$NO_USER_CODE"
  [ "$code" = 200 ] || fail "Coder serves, but answers the question for its first user with ${code:-nothing}"
fi

ask 'SELECT round(coalesce(extract(epoch FROM max(elapsed)), 0) * 1000) FROM rehearsal.laps' >"$REPORT"
exit 0
