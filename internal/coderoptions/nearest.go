package coderoptions

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Two names are as alike as the share of their pairs of adjacent letters that both have. Unlike an edit distance, that
// forgives a missing word and words in another order as well as a slip of the finger, and it costs next to nothing.

// worthNaming is the likeness from which a message suggests a name.
const worthNaming = 0.5

// maxSlips is how many letters of a mistyped name may be wrong, missing or too many.
const maxSlips = 2

// letterPairs has one bit for each pair of letters.
type letterPairs [32]uint32

// A candidate is a name that a message may suggest.
type candidate struct {
	name  string
	pairs letterPairs
}

func newCandidate(name string) candidate { return candidate{name: name, pairs: pairsOf(name)} }

// pairsOf leaves out the prefix that all variables have, and what parts the words.
func pairsOf(name string) letterPairs {
	var pairs letterPairs
	// The start and the end count as the letter 0, which gives short names more to go by.
	var previous byte
	for _, character := range []byte(strings.TrimPrefix(name, coderPrefix)) {
		if character == '_' || character == '-' {
			continue
		}
		// The low five bits tell letters apart whatever their case.
		letter := character % 32
		pairs[previous] |= 1 << letter
		previous = letter
	}
	pairs[previous] |= 1
	return pairs
}

// nearest returns the candidate that is most like a name, and their likeness from 0 to 1.
func nearest(name string, candidates []candidate) (best string, likeness float64) {
	pairs := pairsOf(name)
	for _, candidate := range candidates {
		var shared, total int
		for i, row := range candidate.pairs {
			shared += 2 * bits.OnesCount32(row&pairs[i])
			total += bits.OnesCount32(row) + bits.OnesCount32(pairs[i])
		}
		if share := float64(shared) / float64(total); share > likeness {
			best = candidate.name
			likeness = share
		}
	}
	return best, likeness
}

// isSlipFor reports whether a name is more likely another one mistyped than one that Coder has added. It is if only a
// letter or two differ, or if it has no word that the other lacks.
func isSlipFor(name, meant string) bool {
	if len(name) > maxNameLength {
		return false
	}
	partsWords := func(character rune) bool { return character == '_' || character == '-' }
	wordsMeant := strings.FieldsFunc(meant, partsWords)
	isNewWord := func(word string) bool { return !slices.Contains(wordsMeant, word) }
	hasNewWord := slices.ContainsFunc(strings.FieldsFunc(name, partsWords), isNewWord)
	return !hasNewWord || levenshtein.Distance(name, meant, nil) <= maxSlips
}
