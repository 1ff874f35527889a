// Package git asks the user's git what files were at a revision, and which of their lines have changed since.
//
// Start at Open. Nothing is written to the repository.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// Revision is a commit of one repository. It is not safe for concurrent use.
type Revision struct {
	name, root, commit string
	// edited and untracked are paths within the repository. They are nil until they are first needed.
	edited, untracked []string
}

// Open finds a revision, such as main or HEAD~2, in the repository that holds a folder.
func Open(ctx context.Context, folder, name string) (*Revision, error) {
	root, err := run(ctx, folder, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("the revision %q cannot be read: %w", name, err)
	}
	commit, err := run(ctx, folder, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("git knows no revision %q", name))
	}
	return &Revision{name: name, root: strings.TrimSuffix(root, "\n"), commit: strings.TrimSpace(commit)}, nil
}

// Text returns what a file held at the revision.
func (r *Revision) Text(ctx context.Context, file string) (string, error) {
	path, err := r.pathOf(file)
	if err != nil {
		return "", err
	}
	text, err := run(ctx, r.root, "cat-file", "blob", r.commit+":"+path)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("there is no file %s at the revision %q", file, r.name))
	}
	return text, nil
}

// Lines are runs of lines in a file.
type Lines []lineRun

type lineRun struct{ first, last int }

// Touch reports whether they hold any line from first to last, counting from 1.
func (l Lines) Touch(first, last int) bool {
	return slices.ContainsFunc(l, func(run lineRun) bool { return run.first <= last && first <= run.last })
}

var hunkHeader = lazy.Regexp(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// Changed returns the lines of a file, as it is on disk, that were added or edited since the revision.
// A file that is new or renamed has changed throughout. One that git ignores, or that lies outside the repository, has not changed.
func (r *Revision) Changed(ctx context.Context, file string) (Lines, error) {
	path, err := r.pathOf(file)
	if err == nil && r.edited == nil {
		err = r.listChanges(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(r.untracked, path):
		return Lines{{1, math.MaxInt}}, nil
	case !slices.Contains(r.edited, path):
		return nil, nil
	}
	patch, err := r.diff(ctx, "--unified=0", "--inter-hunk-context=0", "--text", "--", path)
	var lines Lines
	for _, header := range hunkHeader().FindAllStringSubmatch(patch, -1) {
		first, _ := strconv.Atoi(header[1])
		count, _ := strconv.Atoi(cmp.Or(header[2], "1"))
		if count > 0 {
			lines = append(lines, lineRun{first, first + count - 1})
		}
	}
	return lines, err
}

func (r *Revision) listChanges(ctx context.Context) error {
	edited, err := r.diff(ctx, "--name-only", "-z", "--")
	if err != nil {
		return err
	}
	untracked, err := run(ctx, r.root, "ls-files", "--others", "--exclude-standard", "-z")
	if err == nil {
		r.edited, r.untracked = strings.Split(edited, "\x00"), strings.Split(untracked, "\x00")
	}
	return err
}

func (r *Revision) diff(ctx context.Context, arguments ...string) (string, error) {
	plain := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", r.commit}
	return run(ctx, r.root, append(plain, arguments...)...)
}

// pathOf returns the name by which git knows a file, or what a link to it points at.
func (r *Revision) pathOf(file string) (string, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(r.root, resolved(absolute))
	return filepath.ToSlash(path), err
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(resolved(folder), filepath.Base(path))
	}
	return path
}

func run(ctx context.Context, folder string, arguments ...string) (string, error) {
	//nolint:gosec // A revision follows --end-of-options, and a path follows --.
	command := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "--no-optional-locks"}, arguments...)...)
	command.Dir = folder
	output, err := command.Output()
	if failure, ran := errors.AsType[*exec.ExitError](err); ran && len(failure.Stderr) > 0 {
		line, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return "", fmt.Errorf("git says: %s", line)
	}
	return string(output), err
}
