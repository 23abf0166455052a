- id: layergen-lint
  name: layergen lint
  description: Find what would fail in a Yocto or PetaLinux build
  entry: layergen lint
  language: python
  files: '(^|/)(layergen\.ya?ml|user-rootfsconfig|rootfs_config|conf/.*\.conf|[^/]*\.(bb|bbappend|bbclass)|(recipes-[^/]*/[^/]*|conf/.*)/[^/]*\.inc)$'
  require_serial: true
