package suite

// ReadLibraries returns the source of the suites' JavaScript libraries by URL.
func ReadLibraries(suites []*Suite) (map[string]string, error) {
	var problems Problems
	byURL, byPath := map[string]string{}, map[string]string{}
	for _, each := range suites {
		for url, path := range each.Libraries {
			if _, known := byPath[path]; !known {
				source, found := ReadText(path, each.Pos)
				byPath[path], problems = source, append(problems, found...)
			}
			if earlier, known := byURL[url]; known && earlier != byPath[path] {
				problems.Addf(each.Pos, "library %s is %s here, but another suite gives it other contents; run the two apart", url, path)
			}
			byURL[url] = byPath[path]
		}
	}
	return byURL, problems.Err()
}
