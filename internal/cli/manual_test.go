package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const projectRoot = "../.."

// A manualPage is the README or a file in docs.
type manualPage struct {
	path                  string
	blocks                []codeBlock
	spans, links, anchors []string
}

type codeBlock struct{ language, text string }

func readManual(t *testing.T) (pages []manualPage) {
	paths, _ := filepath.Glob(filepath.Join(projectRoot, "docs/*.md"))
	guides, _ := filepath.Glob(filepath.Join(projectRoot, "docs/guides/*.md"))
	if len(paths) == 0 || len(guides) == 0 {
		t.Fatal("no pages")
	}
	for _, path := range slices.Concat(paths, guides, []string{filepath.Join(projectRoot, "README.md")}) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(path, source))
	}
	return pages
}

func parsePage(path string, source []byte) manualPage {
	page := manualPage{path: path}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			page.blocks = append(page.blocks, codeBlock{string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			var parts []string
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				parts = append(parts, string(part.(*ast.Text).Value(source)))
			}
			page.spans = append(page.spans, strings.Join(parts, ""))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading: // as GitHub names it
			words := punctuation.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			page.anchors = append(page.anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return page
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := readManual(t)
	for _, page := range pages {
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := page.path
			if file != "" {
				target = filepath.Join(filepath.Dir(page.path), file)
			}
			_, err := os.Stat(target)
			hasAnchor := func(p manualPage) bool { return p.path == target && slices.Contains(p.anchors, anchor) }
			if err != nil || anchor != "" && !slices.ContainsFunc(pages, hasAnchor) {
				t.Errorf("%s: the link %s leads nowhere", page.path, link)
			}
		}
	}
}

func TestTheManualHasEveryCommandAndFlagAndNoOther(t *testing.T) {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	flagsOf := map[string][]string{"": {"help", "version"}} // by command; "" has them all
	for _, command := range slices.DeleteFunc(root.Commands(), func(c *cobra.Command) bool { return c.Hidden }) {
		flagsOf[command.Name()] = []string{"help"}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			flagsOf[command.Name()], flagsOf[""] = append(flagsOf[command.Name()], flag.Name), append(flagsOf[""], flag.Name)
		})
	}

	// A span is ours if it starts with the program, a command or a flag. Its words end at a pipe.
	ours, flag := regexp.MustCompile(`^(bqproof )?([a-z][a-z-]*)?((?: |--|$)[^|]*)`), regexp.MustCompile(`--([a-z][a-z-]*)`)
	mentioned := map[string]bool{"bqproof ": true}
	for _, page := range readManual(t) {
		spans := page.spans
		for _, block := range page.blocks {
			if block.language == "sh" {
				spans = append(spans, strings.Split(block.text, "\n")...)
			}
		}
		for _, span := range spans {
			match := ours.FindStringSubmatch(span)
			if match == nil {
				continue
			}
			program, command, arguments := match[1], match[2], match[3]
			if flagsOf[command] == nil {
				if program != "" {
					t.Errorf("%s: `%s` is no command", page.path, span)
				}
				continue
			}
			mentioned[program+command] = true
			for _, match := range flag.FindAllStringSubmatch(arguments, -1) {
				mentioned[match[0]] = true
				isDbts := command == "dbt" && !strings.HasPrefix(match[1], ownFlagPrefix)
				if !isDbts && !slices.Contains(flagsOf[command], match[1]) {
					t.Errorf("%s: `%s` has a flag that does not exist, %s", page.path, span, match[0])
				}
			}
		}
	}
	for command, flags := range flagsOf {
		if !mentioned["bqproof "+command] {
			t.Errorf("the manual lacks the command %s", command)
		}
		for _, name := range flags {
			if command != "" && !mentioned["--"+name] {
				t.Errorf("the manual lacks %s --%s", command, name)
			}
		}
	}
}

func TestTheManualNamesEveryPackage(t *testing.T) {
	pages := readManual(t)
	page := pages[slices.IndexFunc(pages, func(p manualPage) bool { return filepath.Base(p.path) == "architecture.md" })]
	for _, parent := range []string{"internal", "generator/internal"} {
		packages, err := os.ReadDir(filepath.Join(projectRoot, parent))
		if err != nil {
			t.Fatal(err)
		}
		for _, each := range packages {
			if !slices.Contains(page.spans, each.Name()) && !slices.Contains(page.spans, parent+"/"+each.Name()) {
				t.Errorf("%s lacks %s/%s", page.path, parent, each.Name())
			}
		}
	}
}
