package license

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// terms are the claims that tell licences apart, and say when one is in force.
type terms struct {
	jwt.RegisteredClaims
	// LicenseExpires starts the grace period, which ends at exp.
	LicenseExpires *jwt.NumericDate `json:"license_expires,omitempty"`
}

// parse reads the terms of a licence. It leaves the signature to Coder, which has the keys.
func parse(token string) (t terms, err error) {
	_, _, err = jwt.NewParser().ParseUnverified(token, &t)
	return t, err
}

// termsOf reads the claims of a licence in Coder's list.
func termsOf(claims map[string]any) (t terms, err error) {
	raw, err := json.Marshal(claims)
	if err == nil {
		err = json.Unmarshal(raw, &t)
	}
	return t, err
}

// id stands for a licence in Coder's list, which has its claims but not its text. Old licences have no jti.
func (t terms) id() string {
	sum := sha256.Sum256(fmt.Append(nil, t.ID, t.Subject, unix(t.IssuedAt), unix(t.NotBefore), unix(t.ExpiresAt)))
	return fmt.Sprintf("%x", sum[:8])
}

// expiry is when the licence ends, before any grace period.
func (t terms) expiry() *jwt.NumericDate { return cmp.Or(t.LicenseExpires, t.ExpiresAt) }

// inForce reports whether the licence has started, and has not reached its grace period.
func (t terms) inForce(now time.Time) bool {
	return unix(t.NotBefore) <= now.Unix() && (t.expiry() == nil || now.Before(t.expiry().Time))
}

// ended reports whether even the grace period is over.
func (t terms) ended(now time.Time) bool {
	return t.ExpiresAt != nil && !now.Before(t.ExpiresAt.Time)
}

// outlasts prefers a licence that is in force, and then the one that ends later.
func (t terms) outlasts(other terms, now time.Time) bool {
	if t.inForce(now) != other.inForce(now) {
		return t.inForce(now)
	}
	return unix(t.expiry()) > unix(other.expiry())
}

func unix(d *jwt.NumericDate) int64 {
	if d == nil {
		return 0
	}
	return d.Unix()
}

func timeOf(d *jwt.NumericDate) *metav1.Time {
	if d == nil {
		return nil
	}
	return new(metav1.NewTime(d.Time))
}
