// Package redact keeps secrets out of what the three programs write: conditions, events, logs and the terminal.
//
// redact.go masks secrets whose values are known, in each form in which an error may repeat them. guess.go is for
// the command, which shows manifests and has only the look of a name or a text to go by.
package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	placeholder = "[secret]"
	// minLength is that of the shortest secret that is masked. To mask a shorter one would garble ordinary words,
	// and so give it away.
	minLength = 4
)

var (
	userinfo      = regexp.MustCompile(`://\S*@`)
	passwordQuery = regexp.MustCompile(`([?&]password=)[^&\s"]+`)
)

// Values replaces each of the secrets in a text, whether it appears as it is, quoted, or escaped for JSON or a URL.
func Values(text string, secrets []string) string {
	var forms []string
	for _, secret := range secrets {
		for _, piece := range piecesOf(secret) {
			forms = append(forms, formsOf(piece)...)
		}
	}
	// The longest goes first, or a secret that holds another would be left in part.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range slices.Compact(forms) {
		text = strings.ReplaceAll(text, form, placeholder)
	}
	return text
}

// URLs replaces the credentials of each URL in a text. It needs no secret's value, and so no right to read Secrets.
func URLs(text string) string {
	text = userinfo.ReplaceAllString(text, "://"+placeholder+"@")
	return passwordQuery.ReplaceAllString(text, "${1}"+placeholder)
}

// piecesOf returns the parts of a secret that an error may repeat alone: each line, and the password of a URL.
func piecesOf(secret string) []string {
	candidates := strings.Split(secret, "\n")
	if address, err := url.Parse(strings.TrimSpace(secret)); err == nil {
		password, _ := address.User.Password()
		candidates = append(candidates, password, address.Query().Get("password"))
	}
	var pieces []string
	for _, candidate := range candidates {
		piece := strings.TrimSpace(candidate)
		if len(piece) >= minLength {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// formsOf returns the ways in which a program may write one line of a secret.
func formsOf(line string) []string {
	inJSON, _ := json.Marshal(line) // Any string can be encoded.
	return []string{
		line,
		// Terraform folds the white space of its messages.
		strings.Join(strings.Fields(line), " "),
		withoutQuotes(strconv.Quote(line)),
		withoutQuotes(string(inJSON)),
		url.QueryEscape(line),
		url.PathEscape(line),
	}
}

func withoutQuotes(quoted string) string { return quoted[1 : len(quoted)-1] }
