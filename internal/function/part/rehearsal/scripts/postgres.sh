# Runs a PostgreSQL that only the containers of this pod can reach, through a socket in a folder that they share.
set -eu
export PGDATA=$DATA/cluster

if [ ! -e "$PGDATA/postmaster.opts" ]; then
  rm -rf "$PGDATA"
  initdb --username=coder --auth=trust --encoding=UTF8 --locale=C --no-sync >/dev/null
fi

# The data is thrown away, so nothing is spent on keeping it safe. A container's /dev/shm is too small to rely on.
exec postgres -c listen_addresses= -c unix_socket_directories="$SHARED" \
  -c fsync=off -c full_page_writes=off -c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=256MB \
  -c dynamic_shared_memory_type=mmap
