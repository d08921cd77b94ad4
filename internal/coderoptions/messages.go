package coderoptions

// msgFinding joins a problem, the Coder that has it, what that does about it, and the cure.
const msgFinding = "%s, so %s %s: %s"

// What Coder does about a fault.
var (
	certainly = map[outcome]string{ignores: "ignores it", misreads: "misreads it", exits: "would not start"}
	possibly  = map[outcome]string{ignores: "may ignore it", misreads: "may misread it", exits: "may not start"}
)

// Of names.
const (
	msgUnknown      = "%s is no setting of the %s in %s"
	msgDropped      = "%s was dropped at some time after %s"
	msgAdded        = "%s was added at some time after %s"
	msgOtherCommand = "%s is a setting of the %s, not of the %s"
	msgNoPrefix     = "%s doesn't start with %s"

	cureNearest = "write %s if you meant that, or remove it"
	cureRemove  = "correct the name, or remove it"
	cureDropped = "look in Coder's release notes for what replaces it, and remove it"
	cureAdded   = "upgrade to %s or later, or remove it"
	cureMove    = "move it to the %s, or remove it"
	// An unknown variable is never refused, which leaves a way for a Coder that has more options than the table.
	cureAsVariable = ". If your Coder does have it, give it as a variable"
)

// Of values.
const (
	msgBadValue   = "the value of %s is not %s"
	msgEmptyValue = "%s is empty, which is not %s"

	cureEmpty = "remove it to get the default, or %s"
	// A file or an echo leaves a line break at the end of a Secret's value, where nobody sees it.
	cureSpace = "remove the space or line break around the value"
)

// Of numbered providers.
const (
	msgNoNumber     = "%s has no provider's number after %s"
	msgTakenForOne  = "Coder takes %s for a numbered provider's variable"
	msgNumberMissed = "%s belongs to provider %d, but there is no provider %d"

	cureNumber = "number the providers from 0, as in %s"
	cureAsFlag = "give it as the flag --%s"
	cureNoGaps = "number the providers from 0, and leave no number out"
)

// Of arguments.
const (
	msgNoValue     = "%s has no value"
	msgTakesFlag   = "%s takes the flag after it for its value"
	msgStray       = "this argument is neither a flag nor a flag's value"
	msgAfterSwitch = "%s takes no value from the next argument"
	msgJoined      = "%s and what follows it are one argument"
	msgOneDash     = "%s has only one dash"

	cureValue      = "write %s=VALUE"
	cureSwitch     = "write %[1]s=true or %[1]s=false"
	cureStray      = "remove it, or write it as --name=value"
	cureSubcommand = "remove it, since coderplane gives the subcommand"
	cureTwoDashes  = "write -%s"
)
