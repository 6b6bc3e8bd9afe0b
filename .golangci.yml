version: "2"

run:
  build-tags: [faults]

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errchkjson
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Closing what was only read loses nothing. Writes go through package durable.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*os.File).Close
        - (net.Listener).Close
        - (net.Conn).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
    gocritic:
      disabled-checks: [ifElseChain, appendAssign]
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: { name: false, begin: false }
      benchmark: { name: false, begin: false }
      tb: { name: false, begin: false }
  exclusions:
    rules:
      - path: _test\.go
        linters: [noctx, unparam, gocognit, errchkjson]
      - source: ^\s*defer .*\.Close\(\)$
        linters: [errcheck]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rollbook/rollbook]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
