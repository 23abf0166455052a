# Packaging and its QA checks.

- id: not-shipped
  pattern: 'installed but not shipped(?: in any package:(?:\n +(?P<file>/\S*))+)?'
  cause: no package takes what is installed as {file}
  fix: add it to FILES of a package, or do not install it
  cases:
    app: {fix: 'list those files under apps.{recipe}.files, or do not install them'}
- id: literal-lib
  pattern: should be relocated to /usr
  cause: files are installed into /lib or /bin, and the distro has a merged /usr
  fix: use ${{nonarch_base_libdir}} or ${{base_bindir}}
  cases:
    app: {fix: 'install them below /usr, or through apps.{recipe}.files'}
- id: wrong-machine
  pattern: 'Architecture did not match \((?P<machine>[^,]+), expected (?P<expected>[^)]+)\)'
  cause: an installed file is built for {machine}, and the target is {expected}
  fix: build it with the cross compiler, or get a build for the target
  cases:
    app: {fix: 'have the build use $(CC), or put a build for the target into apps.{recipe}.source'}
- id: cannot-strip
  pattern: 'Unable to recognise the format of the input file \W\S*?/package(?P<file>/[^\s'']+)'
  cause: '{file} is built for another processor than the target'
  fix: build it with the cross compiler, or get a build for the target
  cases:
    app: {fix: 'have the build use $(CC), or put a build for the target into apps.{recipe}.source'}
- id: x86-64-program
  # The C library has this version and this loader only there.
  pattern: '(?P<file>\S+) contained in package \S+ requires \S*(?:GLIBC_2\.2\.5|ld-linux-x86-64)'
  cause: '{file} is built for x86-64, not for the target'
  fix: replace it with a build for the target, or build it from its source under 'apps'
- id: other-c-library
  pattern: '(?P<file>\S+) contained in package \S+ requires (?P<needed>(?:libc\.so|ld-linux)[^\s,]+), but no providers'
  cause: "{file} needs {needed}, so it is built for another processor or for a newer C library than the image's"
  fix: replace it with a build for this image, or build it from its source under 'apps'
- id: script
  pattern: 'requires (?P<needed>[^\s,]+), but no providers found in RDEPENDS'
  cause: an installed file needs {needed}, which is no dependency of its package
  fix: add the package that has it to RDEPENDS
  cases:
    app: {fix: 'add the package that has it to apps.{recipe}.rdepends'}
    files: {fix: add the package that has it to 'rdepends' of that entry under 'files'}
- id: package-arch-order
  pattern: sets PACKAGE_ARCH before inherit packagegroup|allarch packagegroup shouldn't depend on
  cause: the packagegroup is independent of the architecture, and must not be
  fix: set PACKAGE_ARCH = "${{MACHINE_ARCH}}" before 'inherit packagegroup'
- id: no-unit
  pattern: 'Didn''t find service unit ''(?P<unit>[^'']+)''|SYSTEMD_SERVICE\S* value (?P<other>\S+) does not exist'
  cause: SYSTEMD_SERVICE names {unit}{other}, which do_install does not install
  fix: install it into ${{D}}${{systemd_system_unitdir}}, or use the manifest's 'services'
- id: auto-enable
  pattern: 'SYSTEMD_AUTO_ENABLE\S* ''[^'']*'' is not'
  cause: SYSTEMD_AUTO_ENABLE has a value that the class does not know
  fix: write enable or disable
- id: ldflags
  pattern: '\[ldflags\]|No GNU_HASH'
  cause: a program was linked without LDFLAGS
  fix: add ${{LDFLAGS}} to the link command; for a Makefile that ignores it, set TARGET_CC_ARCH += "${{LDFLAGS}}"
- id: already-stripped
  pattern: 'File ''(?P<file>[^'']+)'' from \S+ was already stripped'
  cause: '{file} is stripped before it is packaged'
  fix: take -s or strip out of the build; for a prebuilt file, add already-stripped to INSANE_SKIP
- id: rpath
  pattern: 'contains (?:bad|probably-redundant) RPATH (?P<path>\S+)'
  cause: a program has {path} as its RPATH
  fix: take -rpath out; with CMake, set CMAKE_SKIP_RPATH
- id: dev-elf
  pattern: '-dev package \S+ contains non-symlink \.so ''?(?P<file>[^\s'']+)'
  cause: '{file} has no version in its name, so it goes into the -dev package'
  fix: give it a version, or set FILES_SOLIBSDEV = "" and add it to FILES of the main package
- id: dev-so
  pattern: '\[dev-so\]'
  cause: a link named .so is in a package for the target, and belongs in -dev
  fix: take it out of FILES; if it is loaded by that name, add dev-so to INSANE_SKIP
- id: staticdev
  pattern: '\[staticdev\]'
  cause: a static library is in a package other than -staticdev
  fix: add it to FILES of the -staticdev package, or do not install it
- id: allarch
  pattern: 'inherits the allarch class, but has packaged'
  cause: the recipe inherits allarch, and installs a program
  fix: take allarch out
- id: other-abi
  pattern: '\[(?:arch|32bit-time|xorg-driver-abi)\]'
  cause: a file is built for another word size, byte order or ABI than the target's
  fix: build it with ${{CC}} and ${{CFLAGS}}; for firmware, add arch to INSANE_SKIP
- id: expanded-d
  pattern: '\[expanded-d\]'
  cause: FILES or a package's script holds ${{D}}, a directory of the build
  fix: take it out of FILES, and write $D in a script
- id: package-twice
  pattern: '(?P<package>[^\s]{1,200}) is listed in PACKAGES multiple times|package name already exists'
  cause: PACKAGES has {package} twice
  fix: do not add the packages that every recipe has
- id: dev-deps
  pattern: 'rdepends on (?P<needed>\S+) \[(?:dev|debug)-deps\]'
  cause: a package for the target needs {needed}
  fix: name the main package in RDEPENDS; if it was not you, a link or a library of its own has landed in -dev
- id: build-deps
  pattern: '\[(?:build-deps)\]'
  cause: a program uses a library whose recipe is not in DEPENDS
  fix: add the recipe that the message names to DEPENDS
- id: empty-dirs
  pattern: 'installs files in (?P<directory>[^\s,]+), [^\n]*\[empty-dirs\]'
  cause: '{directory} must be empty in a package: it is mounted at boot'
  fix: make the files at boot, by tmpfiles.d or volatiles
- id: build-path
  pattern: '\[(?:buildpaths|la|pkgconfig|symlink-to-sysroot|shebang-size)\]'
  cause: an installed file or link holds a path of the build directory
  fix: compile with ${{CFLAGS}}, make links with ln -rs, and take the path out of other files with sed
- id: host-owner
  pattern: '\[host-user-contaminated\]|get(?:pw|gr)[ug]id\(\): [ug]id not found'
  cause: an installed file belongs to the build host's user
  fix: copy with install, or with cp -R --no-preserve=ownership
- id: text-relocations
  pattern: '\[(?:textrel)\]'
  cause: a library is not position-independent
  fix: compile it with -fPIC; for a prebuilt file, add textrel to INSANE_SKIP
- id: wrong-directory
  pattern: '\[(?:libdir|libexec|debug-files|infodir|perllocalpod)\]'
  cause: a file lies in a directory or a package where the distro allows none of its kind
  fix: install by ${{libdir}} and the like, and remove what is the build's own in do_install:append
- id: package-syntax
  pattern: '\[(?:dep-cmp|pkgname|files-invalid|uppercase-pn)\]'
  cause: a package's name, dependency or FILES is malformed
  fix: use lower-case names, write versions as "name (>= 1.0)", and no // in FILES
- id: permissions-table
  pattern: '\[(?:perm-config|perm-line|perm-link)\]'
  cause: a file of FILESYSTEM_PERMS_TABLES is malformed, or wants a link where a directory is installed
  fix: correct it; install nothing below /var/log or /var/run
- id: desktop-file
  pattern: '\[(?:desktop)\]'
  cause: a .desktop file is invalid
  fix: correct what the message names
- id: version-backwards
  pattern: '\[(?:version-going-backwards)\]'
  cause: the package's version is lower than that of the last build
  fix: raise PV or PE; or delete buildhistory, if no feed has the old one
- id: two-libraries
  pattern: 'Multiple shlib providers for (?P<file>\S+):'
  cause: several packages have {file}
  fix: name a private copy in PRIVATE_LIBS of its recipe
- id: shared-area
  pattern: '(?s)trying to install files into a shared area.*?\n +\S*/(?P<file>\S+)|The file (?P<other>\S+) is installed by both'
  cause: two recipes both provide {file}{other}
  fix: have one of them leave it out; if a recipe was renamed, delete the build's tmp directory
- id: pseudo
  pattern: 'abort\(\)ing pseudo client|path mismatch \['
  cause: files of a task were changed behind the back of pseudo, which fakes their owners
  fix: run 'bitbake -c clean {recipe}'; change ${{D}} only in do_install
