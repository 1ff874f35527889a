package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type file struct{ name, content string }

// replaceFiles writes files into a folder and removes others, and can reach nothing outside it.
// No file takes its place until all are written, and none is ever seen half written. Each keeps its permissions.
func replaceFiles(folder string, files []file, remove []string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	drafts := make([]string, len(files))
	for i, each := range files {
		drafts[i] = ".bqproof-" + rand.Text()
		defer root.Remove(drafts[i]) //nolint:errcheck // It is gone once it has been renamed.
		if err := errors.Join(root.MkdirAll(filepath.Dir(each.name), 0o777), root.WriteFile(drafts[i], []byte(each.content), 0o666)); err != nil {
			return err
		}
		if old, err := root.Lstat(each.name); err == nil && old.Mode().IsRegular() {
			if err := root.Chmod(drafts[i], old.Mode().Perm()); err != nil {
				return err
			}
		}
	}
	for i, each := range files {
		if err := root.Rename(drafts[i], each.name); err != nil {
			return err
		}
	}
	for _, name := range remove {
		err = errors.Join(err, root.Remove(name))
	}
	return err
}

// writeFile replaces one file in a single step. It writes through anything else, such as /dev/stdout.
func writeFile(path, content string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, []byte(content), 0o666)
	}
	return replaceFiles(filepath.Dir(path), []file{{filepath.Base(path), content}}, nil)
}

// A scriptFolder holds generated SQL as STEM.sql or, in the order in which to run them, as STEM.part001.sql and so on.
type scriptFolder struct{ path, stem string }

// scriptOpening begins every generated file.
const scriptOpening = "#standardSQL"

// compare returns the files that are missing or differ, and those of an earlier run that are no longer needed.
func (f scriptFolder) compare(scripts []string) (changed []file, obsolete []string, err error) {
	if strings.ContainsAny(f.stem, `/\`) {
		return nil, nil, fmt.Errorf("%q cannot be the name of a file", f.stem)
	}
	entries, err := os.ReadDir(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("--out: %w", err)
	}
	var names []string
	for i, script := range scripts {
		name := f.stem + ".sql"
		if len(scripts) > 1 {
			name = fmt.Sprintf("%s.part%03d.sql", f.stem, i+1)
		}
		if names = append(names, name); f.read(name) != script {
			changed = append(changed, file{name, script})
		}
	}
	ours := regexp.MustCompile(`^(\.part\d{3,})?\.sql$`)
	for _, entry := range entries {
		name := entry.Name()
		if ending, hasStem := strings.CutPrefix(name, f.stem); hasStem && ours.MatchString(ending) && !slices.Contains(names, name) && strings.HasPrefix(f.read(name), scriptOpening) {
			obsolete = append(obsolete, name)
		}
	}
	return changed, obsolete, nil
}

// read returns "" for a file that cannot be read, which is then stale.
func (f scriptFolder) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(f.path, name))
	return string(content)
}
