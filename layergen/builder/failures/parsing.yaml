# Configuration and parsing.

- id: old-operator
  pattern: 'Variable (?P<variable>\S+) (?:file: .*)?contains an operation using the old override syntax'
  cause: '{variable} uses the override syntax of the releases before honister'
  fix: run 'layergen lint --fix' on the project
- id: typographic-quote
  pattern: 'unparsed line: [^\n]{0,500}?(?P<quote>[\u2018-\u201f\u00ab\u00bb])'
  cause: '{quote} is a typographic quote, which BitBake does not take for one'
  fix: type " in its place; it comes of pasting from a web page
- id: colon-override
  pattern: "unparsed line: '(?P<variable>[^ =']+:[^ =']+) *[?+:.(]*[=)]"
  cause: '{variable} has a colon, which releases before honister cannot parse; or the rest of the line is malformed'
  fix: run 'layergen lint' on the project
- id: syntax
  pattern: 'unparsed line|Unparsed lines|in the middle of a multiline expression|confusing multiline|is never closed'
  cause: BitBake cannot parse a line
  fix: run 'layergen lint' on the project; it says what is wrong with the line
- id: encoding
  pattern: UnicodeDecodeError
  cause: a recipe or a device-tree source is not UTF-8
  fix: run 'layergen lint' on the project; it names the line
- id: shell-arithmetic
  pattern: '(?:NotImplementedError\W+|Error during parse shell code(?:[^\n]*\n){1,5}[^\n]*)\$\(\('
  cause: BitBake's shell parser does not know $(( ))
  fix: write $(expr 1 + 2)
- id: shell-syntax
  pattern: 'Error during parse shell code|ShellSyntaxError|/temp/run\.do_\w+\.\d+: (?:line )?\d+: [Ss]yntax error'
  cause: a function of the recipe is not valid shell
  fix: run 'layergen lint' on the recipe; it names the line
- id: python-syntax
  pattern: '\b(?:Syntax|Indentation|Tab)Error: (?P<reason>[^\n]*)'
  cause: 'a function is not valid Python: {reason}'
  fix: indent it by four spaces; what is appended to do_fetch, do_unpack, do_patch or do_rootfs must be Python too
- id: no-revision
  pattern: 'Please set a valid SRCREV|uses a floating tag/branch'
  cause: a repository in SRC_URI has no commit
  fix: add SRCREV = "COMMIT"
  cases:
    app: {fix: 'run ''layergen pin'''}
- id: revision-format
  pattern: 'SRCREV_FORMAT variable must be set'
  cause: the recipe has several repositories, and no SRCREV_FORMAT
  fix: give each a ;name=, and join the names with _ in SRCREV_FORMAT
- id: no-repository
  pattern: 'SRCREV was used yet no valid SCM|AUTOREV/SRCPV set too late'
  cause: PV or SRCREV counts on a repository that SRC_URI does not have at that point
  fix: write the source as git://HOST/PATH;protocol=https;branch=NAME, or take SRCPV out of PV
- id: bad-url
  pattern: 'URL: ''(?P<url>[^'']*)'' (?:is invalid|has invalid parameters|is missing the required)|Could not find a fetcher which supports|MalformedUrl|NoMethodError|ParameterError|Conflicting revisions|both\.? a ;rev=|Please specify a ;rev='
  cause: an entry of SRC_URI is malformed {url}
  fix: each needs a scheme, such as file://, and its parameters as ;name=value; git over HTTPS is git://...;protocol=https
- id: source-folder
  pattern: 'Using \w+ = \$\{WORKDIR\} is no|S should be set relative to UNPACKDIR|should remove that assignment'
  cause: the recipe sets S as older series did
  fix: see 'layergen rules source-folder'
- id: recipe-name
  pattern: too many underscores|is upper case
  cause: the recipe's file name has underscores or capitals in the name itself
  fix: use lower-case letters and hyphens
- id: layer-series
  pattern: 'Layer (?P<layer>\S+) is not compatible with the core layer'
  cause: the layer {layer} is for another Yocto series
  fix: use the layer's branch for this series, or add the series to its LAYERSERIES_COMPAT
- id: layer-missing
  pattern: layer directories do not exist|Unable to parse .*conf/layer.conf.*not found
  cause: a layer in BBLAYERS is not on disk
  fix: correct bblayers.conf; a submodule needs 'git submodule update --init'
- id: layer-twice
  pattern: duplicated BBFILE_COLLECTIONS
  cause: two layers have the same collection name
  fix: take one out of BBLAYERS, or rename its collection
- id: layer-dependency
  pattern: "Layer '(?P<layer>[^']+)' depends on layer '(?P<needed>[^']+)'"
  cause: the layer {layer} needs the collection {needed}, which the build lacks
  fix: add the layer that has it{home}
- id: append-version
  pattern: 'No recipes .*available for:\s+\S*/(?P<name>[^/_\s]+)_%\.bbappend'
  cause: '{name}_%.bbappend matches only {name}_VERSION.bb: the recipe''s file name has no version, or no layer has the recipe'
  fix: if the layers have {name}.bb, name the file {name}.bbappend; else add the layer that has it{home}
- id: dangling-append
  pattern: No recipes .*available for
  cause: a bbappend has no recipe
  fix: correct the bbappend's name, or add the layer that has the recipe
- id: unknown-class
  pattern: 'Could not inherit file \S*?(?P<class>[-\w.]+)\.bbclass'
  cause: no layer has the class {class}
  fix: add its layer, or inherit this release's class; 'layergen lint' knows those that were renamed
- id: unknown-include
  pattern: 'Could not include required file (?P<file>\S+)'
  cause: no layer has {file}
  fix: correct the path, or add the layer that has it
- id: init-script-name
  pattern: 'inherits update-rc\.d but doesn''t set INITSCRIPT_NAME'
  cause: the recipe inherits update-rc.d, and names no script
  fix: set INITSCRIPT_NAME to the name of the script in /etc/init.d
- id: useradd-unset
  pattern: 'inherits useradd but doesn''t set (?P<variable>USERADD_\w+)'
  cause: the recipe inherits useradd, and lacks {variable}
  fix: set USERADD_PACKAGES = "${{PN}}" and USERADD_PARAM:${{PN}}
- id: packageconfig
  pattern: 'invalid PACKAGECONFIG: (?P<option>[^\s\[]+)|PACKAGECONFIG\[(?P<other>[^\]]+)\] Conflict|Only enable,disable,depend,rdepend'
  cause: the recipe does not have the PACKAGECONFIG {option}{other}, or not beside another that is on
  fix: see the recipe's PACKAGECONFIG[...] lines
- id: package-variable
  pattern: 'Variable (?P<variable>\w+) is set as not being package specific|recipe uses (?P<other>DEPENDS):'
  cause: '{variable}{other} is set without a package, or with one that it does not take'
  fix: write RDEPENDS:${{PN}} and FILES:${{PN}}, but plain DEPENDS
- id: name-is-override
  pattern: '\[(?:pn-overrides)\]'
  cause: the recipe's name is an override too, such as the machine's name
  fix: rename the recipe
- id: virtual-at-run-time
  pattern: '\[(?:virtual-slash)\]'
  cause: RDEPENDS or RPROVIDES has a virtual/ name, which means something only in DEPENDS
  fix: name a package, or write virtual-NAME
- id: missing-class
  pattern: '\[(?:mime|mime-xdg|unhandled-features-check|missing-update-alternatives|configure-gettext|native-last)\]'
  cause: the recipe uses what a class handles, and does not inherit that class, or not in the right order
  fix: inherit the class that the message names; native comes last
- id: recipe-metadata
  pattern: '\[(?:missing-metadata|missing-maintainer|src-uri-bad|invalid-chars|unimplemented-ptest)\]'
  cause: the recipe's metadata does not meet the distro's rules
  fix: do as the message says
- id: image-type
  pattern: 'No IMAGE_CMD defined for IMAGE_FSTYPES entry ''(?P<type>[^'']*)'''
  cause: no class makes images of the type {type}
  fix: correct IMAGE_FSTYPES, or add the class to IMAGE_CLASSES
- id: conflicting-features
  pattern: 'contains conflicting IMAGE_FEATURES (?P<features>[^\n]*)'
  cause: 'these image features exclude each other: {features}'
  fix: take one out of image.features
- id: init-manager
  pattern: 'VIRTUAL-RUNTIME_init_manager \S+ matches'
  cause: the init manager is not among DISTRO_FEATURES
  fix: set INIT_MANAGER alone, under conf.set
- id: unknown-machine
  pattern: '(?P<variable>MACHINE|DISTRO)[= ]\S* ?(?:is invalid|not found)'
  cause: no layer has the configuration that {variable} names
  fix: correct it, or add the BSP layer under layers
- id: host-tools
  pattern: 'required tools \(as specified by HOSTTOOLS\)'
  cause: the host lacks programs that BitBake needs
  fix: install them; 'layergen setup' prints the command
- id: changing-hash
  pattern: 'basehash value changed|Taskhash mismatch'
  cause: 'a task''s inputs changed during the build: a file was edited, or the task uses DATE or TIME'
  fix: build again; keep such a variable out of the hash with [vardepsexclude]
- id: dependency-loop
  pattern: '[Dd]ependency loops? |unbuildable tasks were found'
  cause: tasks depend on each other in a circle
  fix: follow the loop that BitBake prints, and take one DEPENDS out; RDEPENDS may be circular
- id: no-packaging
  pattern: 'rdepends upon non-existent task do_package\w* in \S*/(?P<name>[^/_\s]+?)(?:_[^/\s]*)?\.bb'
  cause: '{name} is asked for as a package, but its packaging is switched off'
  fix: name it in DEPENDS or EXTRA_IMAGEDEPENDS, and not among the packages
- id: no-such-task
  pattern: 'depends upon non-existent task (?P<task>\S+) in (?P<file>\S+)'
  cause: '{file} has no task {task}'
  fix: add it there with 'addtask', or correct the dependency
- id: overlay-inputs
  pattern: "(?s)(?:Nothing R?PROVIDES '(?P<name>[^']+)'.*)?(?:Need one '|more than one '.dts)"
  cause: the overlay class does not take the recipe's files
  fix: give it one .bit, one .dtsi and a shell.json, under plain names
- id: incompatible-machine
  pattern: "(?s)Nothing R?PROVIDES '(?P<name>[^']+)'.*incompatible with machine (?P<machine>\\S+)"
  cause: '{name} exists, but its COMPATIBLE_MACHINE does not take {machine}'
  fix: open it for the chip, such as COMPATIBLE_MACHINE:zynqmp = ".*", in the release's override syntax
- id: nda
  pattern: "missing required distro feature 'nda-mtk'"
  cause: the Xtensa HAL is under a Cadence licence, and needs NDA_BUILD
  fix: if you have the licence, set nnapi.nda to true
- id: unknown-provider
  pattern: 'PREFERRED_PROVIDER_(?P<target>\S+) set to (?P<name>[^\s,]+), not'
  cause: '{name} is chosen for {target}, but does not provide it'
  fix: choose one of the recipes that were skipped, under conf.providers
- id: unknown-feature
  pattern: '''(?P<feature>[^'']+)'' in IMAGE_FEATURES [^\n]{0,40}is not a valid image feature'
  cause: no layer has the image feature {feature}
  fix: correct it under image.features or IMAGE_FEATURES
- id: license-flag
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*restricted license ''(?P<flag>[^'']+)'''
  cause: '{name} is built only if you accept its licence flag'
  fix: if you do, add {flag} to LICENSE_FLAGS_ACCEPTED, under conf.append
- id: missing-feature
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*missing required (?P<kind>distro|machine) features? ''(?P<feature>[^'']+)'''
  cause: '{name} needs the {kind} feature {feature}'
  fix: add it to the DISTRO_FEATURES or MACHINE_FEATURES, under conf.append
- id: skipped
  pattern: "(?s)Nothing R?PROVIDES '(?P<name>[^']+)'.*was skipped: (?P<reason>[^\\n]*)"
  cause: '{name} exists, but was skipped: {reason}'
  fix: meet that condition, or leave it out
- id: unknown-recipe
  pattern: 'Nothing PROVIDES ''(?P<name>[^'']+)'''
  cause: no layer provides {name} as a recipe; DEPENDS and bitbake take no names of packages
  fix: correct the name or add its layer{home}
- id: unknown-package
  pattern: 'Nothing RPROVIDES ''(?P<name>[^'']+)''|Required build target ''[^'']+'' has no buildable providers'
  cause: no layer provides {name} as a package; a recipe of that name is not enough, if its PACKAGES lacks the name
  fix: name one of the recipe's PACKAGES, or correct the name (an append without a leading space joins two names), or add its layer{home}
- id: two-providers
  pattern: Multiple \.bb files are due to be built which each provide (?P<name>[^\s:]+)|Multiple providers are available
  cause: several recipes provide {name}
  fix: choose one under conf.providers
