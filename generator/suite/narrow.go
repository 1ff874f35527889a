package suite

import (
	"os"
	"slices"
)

// Reading returns the suites that read any of the files, however their paths are spelt.
// A file that is gone may have been read by any, so it selects them all.
func Reading(suites []*Suite, files []string) []*Suite {
	var changed []os.FileInfo
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return suites
		}
		changed = append(changed, info)
	}
	isChanged := func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || slices.ContainsFunc(changed, func(other os.FileInfo) bool { return os.SameFile(info, other) })
	}
	return slices.DeleteFunc(slices.Clone(suites), func(s *Suite) bool { return !slices.ContainsFunc(s.Files, isChanged) })
}

// Shard deals the cases and checks out to count shards in turn, and returns those of one, counting from 0.
func Shard(suites []*Suite, index, count int) (shard []*Suite) {
	turn := -1
	elsewhere := func() bool {
		turn++
		return turn%count != index
	}
	for _, whole := range suites {
		part := *whole
		part.Cases = slices.DeleteFunc(slices.Clone(whole.Cases), func(*Case) bool { return elsewhere() })
		part.Checks = slices.DeleteFunc(slices.Clone(whole.Checks), func(*Check) bool { return elsewhere() })
		if len(part.Cases)+len(part.Checks) > 0 {
			shard = append(shard, &part)
		}
	}
	return shard
}
