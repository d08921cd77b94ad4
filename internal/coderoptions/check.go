package coderoptions

import (
	"fmt"
	"slices"

	"golang.org/x/mod/semver"
)

// Settings are what a user gives a command, as it will reach Coder.
type Settings struct {
	// Variables has each name once.
	Variables []Variable
	// Arguments follow the subcommand.
	Arguments []Argument
	// OtherNames are those of the variables that coderplane adds, which count towards the numbers of providers.
	OtherNames []string
	// Incomplete is true if there may be variables that aren't listed.
	Incomplete bool
}

// A Variable is one of the environment.
type Variable struct {
	// NameField and ValueField are where the spec gives the two.
	NameField, ValueField string

	Name  string
	Value Value
	// Shared is true if it comes with a whole Secret or ConfigMap, which other commands may read too.
	Shared bool
	// Referenced is true if another variable or an argument has it as $(NAME), so that it needn't be Coder's.
	Referenced bool
}

// An Argument is one of the command line.
type Argument struct {
	// Field is where the spec gives it.
	Field string
	// Written is the text in the spec, which unlike the Value has nothing from a Secret in it.
	Written string
	Value   Value
}

// A Value is the text of a variable or an argument.
type Value struct {
	// Text may be a secret.
	Text string
	// Unknown is true if the text can't be told before the pod starts.
	Unknown bool
}

// A Finding is a setting that Coder would ignore, misread or exit over.
type Finding struct {
	// Field is where the spec gives it.
	Field string
	// Message says what is wrong and what to do, in a sentence without its full stop.
	Message string
	// Rejected is true if Coder is certain to exit over it.
	Rejected bool

	setting setting
}

// String returns the finding as "FIELD: MESSAGE."
func (f Finding) String() string { return f.Field + ": " + f.Message + "." }

// RejectedIn reports whether other findings have the same setting with the same value, wherever it was given, as one
// that Coder is certain to exit over.
func (f Finding) RejectedIn(others []Finding) bool {
	return slices.ContainsFunc(others, func(other Finding) bool { return other.Rejected && other.setting == f.setting })
}

// A setting is a variable or a flag, with its value if that is what is wrong.
type setting struct{ name, value string }

// An outcome is what Coder does about a fault.
type outcome int

const (
	ignores outcome = iota
	misreads
	exits
)

// A fault is what one release finds wrong with a setting.
type fault struct {
	field         string
	setting       setting
	outcome       outcome
	problem, cure string
	// mayBeNew is true of a name that the table lacks, and that is no likely slip for one that it has.
	mayBeNew bool
}

// Check returns what is wrong with the settings of a command. version is such as v2.34.18, or empty if it is unknown.
func Check(command Command, version string, settings Settings) []Finding {
	if len(settings.Variables) == 0 && len(settings.Arguments) == 0 {
		return nil
	}
	return generated().check(command, version, settings)
}

func (t table) check(command Command, version string, settings Settings) []Finding {
	earlier, later := t.around(command, version)
	if later == nil {
		return t.checkBeyond(command, version, settings)
	}

	// What the later release takes may have come at any time since the earlier one, so only its faults count.
	faults := later.faults(settings)
	inEarlier := map[string]bool{}
	if len(faults) > 0 && earlier != later {
		for _, f := range earlier.faults(settings) {
			inEarlier[f.problem] = true
		}
	}

	var findings []Finding
	for _, f := range faults {
		// A name may have come and gone between two releases. That is too rare to let every mistyped flag pass, but
		// there is no need to claim that a variable is ignored.
		certain := earlier == later || (inEarlier[f.problem] && f.outcome == exits)
		findings = append(findings, f.finding(version, certain))
	}
	return findings
}

// around returns the releases next to a version, which are the same if the table has that very one. It returns none
// for a version outside the table.
func (t table) around(command Command, version string) (earlier, later *catalog) {
	for _, c := range t[command] {
		order := semver.Compare(c.version, version)
		if order <= 0 {
			earlier = c
		}
		if order >= 0 && earlier != nil {
			return earlier, c
		}
	}
	return nil, nil
}

// checkBeyond judges by the newest release, and is certain of nothing. That serves for a version below the table too,
// since such a tag is more likely that of someone's own image than of a Coder that coderplane doesn't support.
func (t table) checkBeyond(command Command, version string, settings Settings) []Finding {
	catalogs := t[command]
	newest := catalogs[len(catalogs)-1]

	var findings []Finding
	for _, f := range newest.faults(settings) {
		// Nobody could silence a warning about a setting that their Coder has.
		if !f.mayBeNew {
			findings = append(findings, f.finding(version, false))
		}
	}
	return findings
}

func (c *catalog) faults(settings Settings) []fault {
	return slices.Concat(c.argumentFaults(settings.Arguments), c.variableFaults(settings), c.gapFaults(settings))
}

func (f fault) finding(version string, certain bool) Finding {
	coder := "this Coder"
	if version != "" {
		coder = "Coder " + version
	}
	consequence := possibly[f.outcome]
	if certain {
		consequence = certainly[f.outcome]
	}
	return Finding{
		Field:    f.field,
		Message:  fmt.Sprintf(msgFinding, f.problem, coder, consequence, f.cure),
		Rejected: certain && f.outcome == exits,
		setting:  f.setting,
	}
}
