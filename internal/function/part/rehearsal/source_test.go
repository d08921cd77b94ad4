package rehearsal

import (
	"net/url"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/test/table"
)

type variables = map[string]string

func TestAtURL(t *testing.T) {
	for text, want := range map[string]variables{
		"postgres://u:p%40ss@db:6432/coder?sslmode=disable&binary_parameters=yes": {
			"PGHOST": "db", "PGPORT": "6432", "PGDATABASE": "coder", "PGUSER": "u", "PGPASSWORD": "p@ss", "PGSSLMODE": "disable",
		},
		"postgres://[::1]/coder?search_path=a,%20b": {
			"PGHOST": "::1", "PGDATABASE": "coder", "PGPASSWORD": "mine", "PGSSLMODE": "require", "PGOPTIONS": ` -c search_path=a,\ b`,
		},
		"postgres:///coder?host=/cloudsql/x&password=p&sslmode=verify-full": {
			"PGHOST": "/cloudsql/x", "PGDATABASE": "coder", "PGPASSWORD": "p", "PGSSLMODE": "verify-full",
			"PGSSLROOTCERT": "/rehearsal/shared/authorities.pem",
		},
	} {
		address, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		user := env.Read(corev1.Container{Env: []corev1.EnvVar{{Name: "PGPASSWORD", Value: "mine"}}}, nil)
		table.Check(t, text, want, AtURL(address, user).Variables)
	}
}

func TestAtKeywords(t *testing.T) {
	got := AtKeywords(`host = db password='a b\'c' user=x\ y sslmode=verify-ca sslrootcert=/ca`, env.User{})
	want := variables{"PGHOST": "db", "PGPASSWORD": "a b'c", "PGUSER": "x y", "PGSSLMODE": "verify-ca", "PGSSLROOTCERT": "/ca"}
	table.Check(t, "Quotes and escapes should be read as libpq reads them.", want, got.Variables)
}
