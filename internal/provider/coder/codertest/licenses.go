package codertest

import (
	"crypto/ed25519"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
)

// signingKey is the same in every process, so a test can issue a licence for a fake in a pod. No
// real Coder trusts it.
var signingKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

var licensedFeatures = []codersdk.FeatureName{
	codersdk.FeatureAccessControl,
	codersdk.FeatureAdvancedTemplateScheduling,
	codersdk.FeatureControlSharedPorts,
	codersdk.FeatureExternalProvisionerDaemons,
	codersdk.FeatureHighAvailability,
	codersdk.FeatureMultipleOrganizations,
	codersdk.FeatureTemplateRBAC,
	codersdk.FeatureUserRoleManagement,
	codersdk.FeatureWorkspaceProxy,
}

type license struct {
	codersdk.License
	jwt         string
	start, stop time.Time
}

// NewLicense returns a licence that the fake accepts.
func NewLicense(start, stop time.Time) string {
	return SignLicense(jwt.MapClaims{
		"jti": uuid.NewString(), "nbf": start.Unix(), "exp": stop.Unix(), "license_expires": stop.Unix(), "version": 3,
	})
}

// SignLicense returns a licence with those claims, of which the fake needs nbf and exp.
func SignLicense(claims jwt.MapClaims) string {
	signed, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(signingKey)
	if err != nil {
		panic(err) // The key and the claims are our own.
	}
	return signed
}

// SeedLicense entitles the server to proxies, provisioner keys and more, for a year.
func (s *Server) SeedLicense() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.settings.Now()
	s.addLicense(nil, codersdk.AddLicenseRequest{License: NewLicense(now.Add(-day), now.Add(365*day))})
}

var _ = register(func(s *Server) {
	s.route("GET /entitlements", s.entitlements, s.enterprise)
	s.route("GET /licenses", s.listLicenses, s.enterprise, s.signedIn, owner)
	s.route("POST /licenses", withBody(s.addLicense), s.enterprise, s.signedIn, owner)
	s.route("DELETE /licenses/{id}", s.deleteLicense, s.enterprise, s.signedIn, owner)
})

// enterprise is the guard of the routes that the open-source build lacks.
func (s *Server) enterprise(c *call) reply {
	if s.settings.OpenSource {
		return noRoute(c)
	}
	return reply{}
}

func (s *Server) licensed() bool {
	now := s.settings.Now()
	return find(s.licenses, func(l *license) bool { return !now.Before(l.start) && now.Before(l.stop) }) != nil
}

// entitledTo returns the guard of a licensed feature. Any licence in force covers them all.
func (s *Server) entitledTo(feature codersdk.FeatureName) handler {
	return func(*call) reply {
		if !s.licensed() {
			return message(http.StatusForbidden, feature.Humanize()+" is a Premium feature. Contact sales!")
		}
		return reply{}
	}
}

func (s *Server) entitlements(*call) reply {
	all := codersdk.Entitlements{HasLicense: s.licensed(), RefreshedAt: s.settings.Now(), Errors: s.settings.LicenseErrors}
	all.Features = map[codersdk.FeatureName]codersdk.Feature{}
	for _, name := range codersdk.FeatureNames {
		all.Features[name] = codersdk.Feature{Entitlement: codersdk.EntitlementNotEntitled}
		if all.HasLicense && slices.Contains(licensedFeatures, name) {
			all.Features[name] = codersdk.Feature{Entitlement: codersdk.EntitlementEntitled, Enabled: true}
		}
	}
	return ok(all)
}

func (s *Server) listLicenses(*call) reply {
	return ok(collect(s.licenses, func(l *license) (codersdk.License, bool) { return l.License, true }))
}

func (s *Server) addLicense(_ *call, req codersdk.AddLicenseRequest) reply {
	claims := jwt.MapClaims{}
	key := func(*jwt.Token) (any, error) { return signingKey.Public(), nil }
	_, err := jwt.ParseWithClaims(req.License, claims, key, jwt.WithoutClaimsValidation())
	start, _ := claims.GetNotBefore()
	stop, _ := claims.GetExpirationTime()
	if err != nil || start == nil || stop == nil || stop.Before(s.settings.Now()) {
		return message(http.StatusBadRequest, "Invalid license")
	}
	if claims["deployment_ids"] != nil {
		return message(http.StatusBadRequest, "License cannot be used on this deployment!")
	}
	if find(s.licenses, func(l *license) bool { return l.jwt == req.License }) != nil {
		return message(http.StatusInternalServerError, "Unable to add license to database")
	}
	jti, _ := claims["jti"].(string)
	id, _ := uuid.Parse(jti)
	s.licenseID++
	l := &license{jwt: req.License, start: start.Time, stop: stop.Time}
	l.License = codersdk.License{ID: s.licenseID, UUID: id, UploadedAt: s.settings.Now(), Claims: claims}
	s.licenses = append(s.licenses, l)
	return created(l.License)
}

func (s *Server) deleteLicense(c *call) reply {
	i := slices.IndexFunc(s.licenses, func(l *license) bool { return strconv.Itoa(int(l.ID)) == c.PathValue("id") })
	if i < 0 {
		return message(http.StatusNotFound, "Unknown license ID")
	}
	s.licenses = slices.Delete(s.licenses, i, i+1)
	return ok(nil)
}
