package database

import (
	"testing"

	"github.com/coderplane/coderplane/test/table"
)

func TestExternalID(t *testing.T) {
	const plain = "postgres://coder:secret@db.test/coder"
	for url, same := range map[string]bool{
		"postgresql://other@DB.test:5432/coder?sslmode=require\n": true,
		"postgres://coder:so?what@db.test/coder":                  true,
		"postgres://coder:first/half@db.test/coder":               true,
		"postgres://coder:a#b c%@db.test/coder":                   true,
		"postgres://coder:p@ss@db.test/coder":                     true,
		"postgres://coder:a&host=b@db.test/coder":                 true,
		"postgres://coder:so?what@other.test/coder":               false,
		"postgres://db.test:5433/coder":                           false,
		"postgres://db.test/other":                                false,
		"postgres://db.test/coder?host=other.test":                false,
	} {
		table.Check(t, url, same, externalID(url) == externalID(plain))
	}
	table.Check(t, "An ordinary URL should keep its stored ID.", patternID(plain), externalID(plain))
	table.Check(t, "Keywords should tell servers apart.", false, externalID("host=a dbname=c") == externalID("host=b dbname=c"))
}
