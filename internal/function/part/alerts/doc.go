// Package alerts composes the PrometheusRule of a server, a proxy or a provisioner. It observes and decides nothing:
// the kind says in a [Spec] what there is to watch.
//
//   - build.go has the PrometheusRule, and gathers its alerts.
//   - build_pods.go, build_database.go and build_expiry.go have one function for each alert.
//   - messages.go has what each alert says, and its cure.
//   - report.go warns of alerts that are left out because nothing is scraped.
//
// A new alert needs a function beside those of its subject, and a case in test/monitoring, which runs the queries
// with promtool.
package alerts
