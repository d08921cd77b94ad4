package v1alpha1

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestManualNamesEveryCondition(t *testing.T) {
	source, err := os.ReadFile("conditions.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/start/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	constants := regexp.MustCompile(`(?:Reason|ConditionType) += "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(constants) == 0 {
		t.Fatal("conditions.go has no constants")
	}
	for _, m := range constants {
		if !strings.Contains(string(manual), "`"+m[1]+"`") {
			t.Errorf("docs/start/troubleshooting.md doesn't explain %s", m[1])
		}
	}
}
