# What the two boards share.
include: [base.yaml]
system:
  modules: [uvcvideo]
apps:
  exposure: {source: exposure} # Rust
  gallery: {source: gallery} # Go
  heartbeat: {source: ../qemu/heartbeat, autoload: true}
pypi:
  filetype: {version: 1.2.0, sha256: 66b56cd6474bf41d8c54660347d37afcc3f7d1970648de365c102ef77548aadb, license: MIT, requires: []}
variants:
  dev: {kernel: {config: {DYNAMIC_DEBUG: y}}}
