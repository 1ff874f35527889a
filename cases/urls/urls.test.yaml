suite: urls
sources: [urls.sql]

cases:
  - name: parses
    function: web.parse_url
    examples:                 # an omitted field is asserted NULL
      - {args: ["https://example.com"], expect: {scheme: https, host: example.com, path: /}}
      - {args: ["HTTP://Example.COM/A/b"], expect: {scheme: http, host: example.com, path: /A/b}}
      - {args: ["https://example.com:8443/"], expect: {scheme: https, host: example.com, port: 8443, path: /}}
      - {args: ["https://example.com/s?q=1&r=2"], expect: {scheme: https, host: example.com, path: /s, query: q=1&r=2}}
      - {args: ["https://example.com?q=1#top"], expect: {scheme: https, host: example.com, path: /, query: q=1}}
      - {args: ["https://example.com/#/route?q=1"], expect: {scheme: https, host: example.com, path: /}}
      - {args: ["ftp://ann:1234@files.example.com/x"], expect: {scheme: ftp, host: files.example.com, path: /x}}
      - {args: ["https://example.com/?"], expect: {scheme: https, host: example.com, path: /, query: ""}}
      - {args: [example.com/no-scheme], expect: null}
      - {args: [""], expect: null}
      - {args: [null], expect: null}

  - name: finds a parameter
    function: web.url_param
    examples:
      - {args: ["https://example.com/?a=1&b=2", b], expect: "2"}
      - {args: ["https://example.com/?id=007", id], expect: 007}
      - {args: ["https://example.com/?a=1&a=2", a], expect: "1"}
      - {args: ["https://example.com/?ab=1", a], expect: null}
      - {args: ["https://example.com/?a=x=y", a], expect: x=y}
      - {args: ["https://example.com/?flag", flag], expect: ""}
      - {args: ["https://example.com/", a], expect: null}

  - name: share of a host
    function: web.share_on
    compare: {tolerance: 1e-4}
    examples:
      - rows: [["https://a.com/1", a.com], ["https://b.com/", a.com], ["https://b.com/", a.com], [null, a.com]]
        expect: 0.3333
      - {rows: [], expect: null}

  - name: first or fallback
    function: web.first_or
    examples:
      - {args: [[3, 4], 0], expect: 3}
      - {args: [[], 0], expect: 0}
      - {args: [[a, b], none], expect: a}
      - {args: [[2024-01-01], 1970-01-01], expect: 2024-01-01}
