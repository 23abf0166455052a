# What a tool says when no more is known of it.

- id: warning-as-error
  pattern: '(?P<place>[^\s:]{1,300}:\d+):\d+: error: [^\n]*\[-W(?:error=)?(?P<warning>[-\w]+)=?\]'
  cause: this compiler takes a warning in {place} for an error
  fix: fix the code, or add -Wno-error={warning} to CFLAGS
- id: compiler
  pattern: '(?P<place>[^\s:]{1,300}\.(?:[chS]|cc|[ch]pp|cxx|cu):\d+)(?::\d+)?: (?:fatal )?error: (?P<reason>[^\n]*)'
  cause: '{place} does not compile: {reason}'
  fix: fix the source; if it builds elsewhere, it may be for another version of the compiler, the kernel or a library
- id: configuration
  pattern: 'configure: error: (?!in )(?P<reason>[^\n]+)|meson\.build:\d+:\d+: ERROR: (?P<other>[^\n]+)|CMake Error[^\n]*\n[| ]*(?P<third>[^\n]+)'
  cause: 'the source''s configuration stops: {reason}{other}{third}'
  fix: if it misses a library or a tool, add its recipe to DEPENDS; the build directory has the tool's own log
  cases:
    app: {fix: 'if it misses a library or a tool, add its recipe to apps.{recipe}.depends'}
- id: expansion
  pattern: 'Failure expanding variable (?P<variable>[^\s,]+),[^\n]* triggered exception (?P<reason>[^\n]*)'
  cause: '{variable} cannot be expanded: {reason}'
  fix: correct the ${{@...}} in it, or the variable that refers to itself
- id: python-exception
  pattern: 'Exception: (?P<reason>\w+Error: [^\n]*)'
  cause: 'a Python task failed: {reason}'
  fix: correct the line that the trace marks with ***
