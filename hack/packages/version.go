package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// gitVersion names the content of a checkout: its tag if it has one and is unchanged, else its commit
// and a hash of the changes. Crossplane pulls a version once, so other content needs another version.
func gitVersion(ctx context.Context, dir string) (string, error) {
	head, err := git(ctx, dir, "log", "-1", "--no-show-signature", "--format=%ct %H")
	if err != nil {
		return "", err
	}
	seconds, commit, _ := strings.Cut(head, " ")
	unix, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return "", fmt.Errorf("cannot read the commit's time: %w", err)
	}
	// The time comes first, so that the versions of later commits sort higher.
	committed := time.Unix(unix, 0).UTC().Format("20060102150405")
	version := fmt.Sprintf("v0.0.0-%s-g%.10s", committed, commit)

	changes, err := uncommitted(ctx, dir)
	if err != nil {
		return "", err
	}
	if len(changes) > 0 {
		return fmt.Sprintf("%s-dirty%.4x", version, sha256.Sum256(changes)), nil
	}

	tags, err := git(ctx, dir, "tag", "--points-at", "HEAD")
	if err != nil {
		return "", err
	}
	// Of several tags, the highest version wins.
	for _, tag := range strings.Fields(tags) {
		if tag == semver.Canonical(tag) && semver.Compare(tag, version) > 0 {
			version = tag
		}
	}
	return version, nil
}

// uncommitted returns the edits and the new files of a checkout.
func uncommitted(ctx context.Context, dir string) ([]byte, error) {
	diff, err := git(ctx, dir, "diff", "--no-ext-diff", "--binary", "HEAD")
	if err != nil {
		return nil, err
	}
	// No package holds a manifest of the top folder, and the shell makes one before `make manifests > x.yaml` runs.
	added, err := git(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard",
		"--exclude=/*.yaml", "--exclude=/*.yml")
	if err != nil {
		return nil, err
	}
	changes := []byte(diff + added)
	for file := range strings.SplitSeq(added, "\x00") {
		// What can't be read, such as a nested repository, can't be built from either.
		content, _ := os.ReadFile(filepath.Join(dir, file))
		changes = append(changes, content...)
	}
	return changes, nil
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
