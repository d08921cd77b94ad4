package coder

import (
	"context"
	"regexp"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

// Members lists an organization's members, without system users. codersdk's own call uses an undocumented path.
func (c *Client) Members(ctx context.Context, org uuid.UUID) ([]codersdk.OrganizationMemberWithUserData, error) {
	var members []codersdk.OrganizationMemberWithUserData
	err := c.get(ctx, "/api/v2/organizations/"+org.String()+"/members", &members)
	return members, err
}

var contentsRefusal = regexp.MustCompile(`This organization has (\d.*) that must be deleted first`)

// OrganizationContents returns what kept an organization from being deleted, such as "2 templates, 1 member". Coder
// reports that as a 500. For any other error it returns "".
func OrganizationContents(err error) string {
	if match := contentsRefusal.FindStringSubmatch(ErrorMessage(err)); match != nil {
		return match[1]
	}
	return ""
}
