// Package rehearsal starts Coder on a copy of a database, to see whether it migrates and serves there. The package
// successor does that with a new version before the old one stops, and the package database with the running version to
// verify a backup.
//
// A rehearsal is a Deployment with one pod. That pod is the server's own, with a PostgreSQL beside it, so it needs no
// operator, and the copy goes when the pod does. The kubelet runs its containers in this order, and retries one that
// fails:
//
//  1. The user's init containers, as they are.
//  2. prepare and postgres make an empty PostgreSQL, which only this pod can reach.
//  3. copy fills it with pg_dump, and takes out whatever Coder would act on. Only this container gets the way to the
//     original. It is left out if the user wants no copy.
//  4. coder starts on the copy, with every effect on the world turned off.
//  5. check waits for Coder to serve, tries the operator's token, and exits with the time that the migration took.
//
// The folder scripts has what these containers run.
//
//   - spec.go has the user's settings, and what is copied. source.go turns a database's URL into libpq's variables.
//   - observe.go reads the Deployment and its pod, and judge.go says from those which step the rehearsal is in.
//   - build.go makes the objects, build_coder.go changes the server's pod, and build_postgres.go adds the containers.
package rehearsal
