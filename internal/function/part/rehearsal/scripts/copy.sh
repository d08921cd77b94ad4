# Copies the database that the variables PGHOST, PGUSER and so on point to. It only ever reads from that one.
# Its first argument is SQL to run on the copy.
set -euo pipefail

# in_copy runs a client of PostgreSQL on the copy, with none of the variables that lead to the original.
in_copy() { env -i PATH="$PATH" PGHOST="$SHARED" PGUSER=coder "$@"; }

fail() {
  echo "error: $*"
  exit 1
}

# A client spreads its error over several lines, of which the first says most.
errors=$SHARED/errors
fail_with_first_error() { fail "$(grep -m1 -i -E 'error|fatal' "$errors" || head -n1 "$errors")"; }
: >"$errors"

# The token may be replaced while the copy is made, and then only this one is valid there.
printf %s "${OPERATOR_TOKEN-}" >"$SHARED/token"

# Coder trusts every certificate in this folder, while libpq reads a single file.
cat /etc/ssl/certs/*.crt /etc/ssl/certs/*.pem >"$SHARED/authorities.pem" 2>/dev/null || true

# Coder's tables are in the first schema of its search path. A cloud's own schemas beside it may not be readable.
found=$(psql --no-psqlrc --no-password --no-align --tuples-only --field-separator=' ' \
  --command="SELECT pg_database_size(current_database()), '\"' || replace(current_schema(), '\"', '\"\"') || '\"'" \
  2>>"$errors") || fail_with_first_error
read -r size schema <<<"$found"
[ -n "$schema" ] || fail "the user may use no schema of its search path"

in_copy dropdb --maintenance-db=template1 --if-exists --force postgres
in_copy createdb --maintenance-db=template1 postgres

free=$(df --output=avail --block-size=1 "$DATA" | tail -n1)
((size < free)) || fail "the database has $((size >> 20)) MiB, and the volume has room for $((free >> 20)) MiB"

in_copy psql --no-psqlrc --quiet --dbname=postgres --command='DROP SCHEMA public' \
  --command="ALTER DATABASE postgres SET search_path TO $schema"

pg_dump --no-password --format=custom --compress=0 --schema="$schema" --lock-wait-timeout=60s 2>>"$errors" |
  in_copy pg_restore --dbname=postgres --exit-on-error --no-owner --no-privileges --no-tablespaces \
    --no-publications --no-subscriptions --no-security-labels 2>>"$errors" ||
  fail_with_first_error

in_copy psql --no-psqlrc --quiet --dbname=postgres --set=ON_ERROR_STOP=1 <<<"$1" 2>>"$errors" || fail_with_first_error
