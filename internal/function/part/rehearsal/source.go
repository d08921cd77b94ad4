package rehearsal

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
)

// pg_dump takes a URL only as an argument, where anyone on the node could read its password. It also refuses the
// parameters that only Coder's driver knows. So the URL is taken apart here.

// variableOf has libpq's variable for each parameter that says how to connect. Coder's driver reads the same variables.
var variableOf = map[string]string{
	"host":        "PGHOST",
	"port":        "PGPORT",
	"dbname":      "PGDATABASE",
	"user":        "PGUSER",
	"password":    "PGPASSWORD",
	"options":     "PGOPTIONS",
	"sslmode":     "PGSSLMODE",
	"sslcert":     "PGSSLCERT",
	"sslkey":      "PGSSLKEY",
	"sslrootcert": "PGSSLROOTCERT",
}

var (
	// keyword matches one pair of a list such as: host=db password='a b'.
	keyword = regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|\S)*))`)
	escaped = regexp.MustCompile(`\\(.)`)
)

// AtURL returns the database that Coder would connect to, given its parsed URL and the user's variables.
func AtURL(address *url.URL, user env.User) Original {
	parameters := map[string]string{
		"host":   address.Hostname(),
		"port":   address.Port(),
		"dbname": strings.TrimPrefix(address.Path, "/"),
		"user":   address.User.Username(),
	}
	parameters["password"], _ = address.User.Password()
	for name, values := range address.Query() {
		parameters[name] = values[0]
	}
	return withParameters(parameters, user)
}

// AtKeywords is AtURL for a list of keywords and their values.
func AtKeywords(list string, user env.User) Original {
	parameters := map[string]string{}
	for _, pair := range keyword.FindAllStringSubmatch(list, -1) {
		name, quoted, bare := pair[1], pair[2], pair[3]
		parameters[name] = escaped.ReplaceAllString(quoted+bare, "$1")
	}
	return withParameters(parameters, user)
}

func withParameters(parameters map[string]string, user env.User) Original {
	// Coder's driver demands TLS unless it is told otherwise, while libpq would do without.
	variables := map[string]string{"PGSSLMODE": "require"}
	for name, variable := range variableOf {
		if value := parameters[name]; value != "" {
			variables[variable] = value
		} else if value, given := user.Given(variable); given {
			variables[variable] = value.Text
		}
	}

	// The driver hands a parameter that it doesn't know to the server. Of those, only this one says where the data is.
	if path := parameters["search_path"]; path != "" {
		oneWord := strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(path)
		variables["PGOPTIONS"] += " -c search_path=" + oneWord
	}
	// Without a file of authorities the driver trusts the system's, which copy.sh gathers in this file.
	verifies := strings.HasPrefix(variables["PGSSLMODE"], "verify-")
	if verifies && variables["PGSSLROOTCERT"] == "" {
		variables["PGSSLROOTCERT"] = sharedPath + "/authorities.pem"
	}
	return Original{Variables: variables}
}

// isBehindSidecar reports whether the way to the database leads through the pod itself, by loopback or by a socket.
func (o Original) isBehindSidecar() bool {
	host := o.Variables["PGHOST"]
	return check.IsLoopback(host) || strings.HasPrefix(host, "/")
}
