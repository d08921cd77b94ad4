# Empties the volume, and names the user that PostgreSQL will run as. It runs again if the pod is restarted as a whole.
set -eu

rm -rf "$DATA/cluster"

# initdb refuses a user ID that /etc/passwd lacks, and the pod runs with whichever ID Coder has. The next container
# mounts this file in that one's place.
echo "postgres:x:$(id -u):$(id -g)::$SHARED:/bin/sh" >"$SHARED/passwd"
