package template

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

func TestPack(t *testing.T) {
	many := []string{"main.tf"}
	for i := range v1alpha1.MaxTemplateFiles {
		many = append(many, fmt.Sprint(i))
	}
	type args struct {
		names []string
		size  int
	}
	type want struct {
		entries []string
		err     string
	}
	const notPlain = "not a plain relative path"
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"Nested": {
			"Entries are sorted, and each directory comes once, before its files.",
			args{names: []string{"main.tf", "a/b/y.tf", "a/x.tf"}},
			want{entries: []string{"a/", "a/b/", "a/b/y.tf", "a/x.tf", "main.tf"}},
		},
		"Parent": {
			"A path can't leave the archive.",
			args{names: []string{"main.tf", "a/../../x"}},
			want{err: notPlain},
		},
		"Absolute": {
			"A path can't leave the archive.",
			args{names: []string{"main.tf", "/etc/x"}},
			want{err: notPlain},
		},
		"Backslash": {
			"A provisioner on Windows would take it for a separator.",
			args{names: []string{"main.tf", `..\x`}},
			want{err: notPlain},
		},
		"Empty": {"A file needs a name.", args{names: []string{"main.tf", ""}}, want{err: notPlain}},
		"Long": {
			"Paths have a limit.",
			args{names: []string{"main.tf", strings.Repeat("x", 256)}},
			want{err: notPlain},
		},
		"FileAndDirectory": {
			"It couldn't be unpacked.",
			args{names: []string{"main.tf", "a", "a/b"}},
			want{err: "both a file and a directory"},
		},
		"NoTerraform": {
			"Terraform reads only the top level.",
			args{names: []string{"a/main.tf"}},
			want{err: "add main.tf"},
		},
		"TooMany": {"The limit is stated.", args{names: many}, want{err: "the limit is 256"}},
		"TooLarge": {
			"The limit is stated.",
			args{names: []string{"main.tf"}, size: v1alpha1.MaxTemplateBytes},
			want{err: "the limit is 1048576"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			files := templatefiles.Files{}
			for _, name := range tc.args.names {
				files[name] = templatefiles.File{Data: make([]byte, tc.args.size)}
			}
			var got want
			archive, err := pack(files, inlineLimits)
			if err != nil {
				got.err = err.Error()
				if tc.want.err != "" && strings.Contains(got.err, tc.want.err) {
					got.err = tc.want.err
				}
			}
			r := tar.NewReader(bytes.NewReader(archive))
			for h, err := r.Next(); err == nil; h, err = r.Next() {
				got.entries = append(got.entries, h.Name)
			}
			if diff := cmp.Diff(tc.want, got, cmp.AllowUnexported(want{})); diff != "" {
				t.Errorf("%s\npack(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
