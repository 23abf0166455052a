# Configuration and parse errors.

- id: old-operator
  pattern: 'Variable (?P<variable>\S+) (?:file: .*)?contains an operation using the old override syntax'
  cause: '{variable} uses the override syntax from before honister'
  fix: write it with colons; 'layergen lint' lists each such name, and says which ones --fix converts
- id: renamed-variable
  pattern: '[Vv]ariable (?P<variable>\S+) has been renamed to (?P<renamed>\w+)'
  cause: this release calls {variable} {renamed}
  fix: rename it where it is set; if it comes from the environment, unset it there
- id: removed-variable
  pattern: 'Deprecated variable\(s\) found: "(?P<variable>[^"]+)"|Variable (?P<variable_2>\S+) (?:is deprecated|is no longer|has been (?:removed|replaced))'
  cause: this release no longer supports {variable}
  fix: remove it, or use the replacement from the release's migration notes
- id: early-expansion
  pattern: 'dependency chain for the failure is: [^\n]{0,300}?(?P<variable>[\w-]{1,100})\[:=\]'
  cause: '{variable} is assigned with :=, which runs its inline Python at once, before the variables that it reads are set'
  fix: 'find the line with {variable} :=, which may be in another layer than the expression, and write += or = there'
- id: self-reference
  pattern: 'variable (?P<variable>\S+) references itself|recursive references in fetcher variables'
  cause: the value of a variable refers to the variable itself {variable}
  fix: add to it with += or :append; SRC_URI must not use a PV that has SRCPV
- id: unset-in-python
  pattern: 'Failure expanding variable (?P<variable>[^\s,]+),[^\n]{0,2000}?getVar\(.(?P<unset>\w+)[^\n]{0,2000} triggered exception [^\n]{0,100}NoneType'
  cause: the inline Python of {variable} reads a variable that is not set, probably {unset}
  fix: set it, or write (d.getVar(NAME) or ''); another machine, class or layer may be the one that sets it
- id: unstable-overrides
  pattern: 'Overrides could not be expanded into a stable state'
  cause: OVERRIDES depends on a variable that has overrides itself
  fix: set the variables in MACHINEOVERRIDES and DISTROOVERRIDES without overrides
- id: inherit-in-conf
  pattern: 'don.t use inherit directive in your local\.conf|\.conf:\d+: unparsed line: ''inherit '
  cause: a conf file cannot use the inherit directive
  fix: write INHERIT += "CLASS"
- id: task-keyword
  pattern: 'Task name ''(?P<task>[^'']+)'' contains a keyword'
  cause: the name {task} has append, prepend or remove in it
  fix: rename the task; an :append needs no addtask
- id: class-name
  pattern: 'The classname (?P<class>\S+) contains a dash'
  cause: EXPORT_FUNCTIONS makes a shell function's name from {class}, and that cannot have a hyphen
  fix: rename the class with underscores
- id: event-handler
  pattern: 'Undefined event handler function ''(?P<function>[^'']+)'''
  cause: addhandler names {function}, which is not defined
  fix: define it as a Python function, or correct the name
- id: dynamic-layers
  pattern: 'BBFILES_DYNAMIC entries must be of the form|Error parsing LAYER(?:DEPENDS|RECOMMENDS)_|BBFILE_PATTERN_\S+ (?:not defined|"[^\n]*" is not a valid)|invalid value for BBFILE_PRIORITY'
  cause: a variable in a layer.conf is missing or malformed
  fix: each suffix must be the name in BBFILE_COLLECTIONS, and BBFILES_DYNAMIC takes COLLECTION:PATTERN
- id: no-layers
  pattern: 'doesn.t contain any BBLAYERS definition|No core layer found to work with|BBPATH variable is not set|Unable to find conf/bblayers\.conf'
  cause: BitBake does not find bblayers.conf, or that does not list OE-Core's meta layer
  fix: source oe-init-build-env, run bitbake in the build directory, and check BBLAYERS
- id: layer-version
  pattern: 'Layer ''(?P<layer>[^'']+)'' depends on version (?P<version>[^\n]{1,40}?) of layer ''(?P<needed>[^'']+)'''
  cause: the layer {layer} needs version {version} of {needed}
  fix: check out the same series in both layers
- id: no-machine
  pattern: 'Please set a MACHINE in your|The following variable\(s\) were not set: (?P<variable>[^\n]+)|Specified SDKMACHINE value is not valid'
  cause: the machine is not set, or its configuration is incomplete {variable}
  fix: set MACHINE and SDKMACHINE in local.conf; the machine's file must require a tune file
- id: tune
  pattern: 'Toolchain tunings invalid|Tuning ''[^'']*'' has (?:no defined features|the following errors)|PACKAGE_ARCHS variable [^\n]{0,300}(?:does not contain TUNE_PKGARCH|contains duplicates)|TUNE_ARCH is unset|cannot map ''[^'']*'' to a linux kernel arch'
  cause: DEFAULTTUNE is not a tune that the machine's configuration defines
  fix: require the processor's tune file in the machine's configuration, and choose one of its AVAILTUNES
- id: multiconfig
  pattern: 'No multiconfig named|not enabled in BBMULTICONFIG|nonexistent multiconfig|Multiconfig name \S+ is invalid|mcdepends on non-existent'
  cause: a multiconfig or one of its tasks does not exist
  fix: add its name to BBMULTICONFIG, create conf/multiconfig/NAME.conf, and check the [mcdepends] entry
- id: task-dependency-format
  pattern: 'dependency (?P<entry>\S+) (?:in ''[^\n]{0,2000}'' )?does not contain exactly'
  cause: the task dependency {entry} is malformed
  fix: write RECIPE:do_TASK in [depends], with spaces between the entries, and mc:FROM:TO:RECIPE:do_TASK in [mcdepends]
- id: unknown-task
  pattern: 'Task (?P<task>\S+) does not exist for target (?P<name>\S+)|No such task: (?P<task_2>\S+)|Could not find any tasks with the tasknames (?P<task_3>\S+)'
  cause: the recipe {name} has no task {task}
  fix: list its tasks with 'bitbake -c listtasks'; a task needs an addtask line, or the class that adds it
- id: task-chain
  pattern: 'Circular task dependencies as (?P<task>\S+) depends on itself'
  cause: the addtask lines put {task} both before and after another task
  fix: correct the 'before' and 'after' of the tasks in that chain
- id: layer-without-recipes
  pattern: 'No bb files (?:in \S+ )?matched BBFILE_PATTERN_(?P<layer>\S+)'
  as_warning: true
  cause: BitBake reads no recipe from the layer {layer}
  fix: move the recipes to where its BBFILES looks, usually recipes-*/NAME/
- id: two-versions
  pattern: 'Multiple versions of (?P<name>\S+) are due to be built'
  cause: something needs a package that only another version of {name} has
  fix: set PREFERRED_VERSION_{name} to the version that has all the packages, or remove that dependency
- id: no-such-version
  as_warning: true
  pattern: '(?:required|preferred) version (?P<version>\S+) of (?P<name>\S+) not available|REQUIRED_VERSION of package (?P<name_2>\S+) not'
  cause: no layer has the requested version {version} of {name}
  fix: set PREFERRED_VERSION or REQUIRED_VERSION to a version that exists, with % as a wildcard, or add its layer
- id: provider-conflict
  pattern: 'resolve runtime dependency (?P<name>\S+) resulted in conflicting PREFERRED_PROVIDER'
  cause: two preferred providers both have the package {name}
  fix: choose one with PREFERRED_RPROVIDER_{name}
- id: unknown-fragment
  pattern: 'Could not find fragment (?P<fragment>\S+) in enabled layers'
  cause: no layer has the configuration fragment {fragment}
  fix: correct OE_FRAGMENTS; 'bitbake-config-build list-fragments' lists the names
- id: parser-killed
  pattern: 'parser thread killed/died|process \(\S+\) exited unexpectedly|failed with exit code ''(?:-9|137)'''
  cause: a BitBake process was killed, usually because the host ran out of memory
  fix: lower BB_NUMBER_THREADS, BB_NUMBER_PARSE_THREADS and PARALLEL_MAKE
- id: typographic-quote
  pattern: 'unparsed line: [^\n]{0,500}?(?P<quote>[\u2018-\u201f\u00ab\u00bb])'
  cause: '{quote} is a typographic quote, which BitBake does not accept'
  fix: replace it with "; this often happens when pasting from a web page
- id: colon-override
  pattern: "unparsed line: '(?P<variable>[^ =']+:[^ =']+) *[?+:.(]*[=)]"
  cause: '{variable} has a colon, which releases before honister cannot parse, or the rest of the line is malformed'
  fix: run 'layergen lint' on the project
- id: syntax
  pattern: 'unparsed line|Unparsed lines|in the middle of a multiline expression|confusing multiline|is never closed|Leftover unparsed|Empty variable name in assignment'
  cause: BitBake cannot parse a line
  fix: run 'layergen lint' on the project; it says what is wrong with the line
- id: encoding
  pattern: UnicodeDecodeError
  cause: a recipe or a device tree source is not UTF-8
  fix: run 'layergen lint' on the project; it shows the line
- id: shell-arithmetic
  pattern: '(?:NotImplementedError\W+|Error during parse shell code(?:[^\n]*\n){1,5}[^\n]*)\$\(\('
  cause: BitBake's shell parser does not support $(( ))
  fix: use $(expr 1 + 2)
- id: shell-syntax
  pattern: 'Error during parse shell code|ShellSyntaxError|/temp/run\.do_\w+\.\d+: (?:line )?\d+: [Ss]yntax error'
  cause: a function in the recipe is not valid shell
  fix: run 'layergen lint' on the recipe; it shows the line
- id: python-syntax
  pattern: '\b(?:Syntax|Indentation|Tab)Error: (?P<reason>[^\n]*)'
  cause: 'a function is not valid Python: {reason}'
  fix: indent it by four spaces; code appended to do_fetch, do_unpack, do_patch or do_rootfs must also be Python
- id: no-revision
  pattern: 'Please set a valid SRCREV|uses a floating tag/branch'
  cause: a repository in SRC_URI has no SRCREV
  fix: add SRCREV = "COMMIT"
  cases:
    app: {fix: 'run ''layergen pin'''}
- id: revision-format
  pattern: 'SRCREV_FORMAT variable must be set'
  cause: the recipe has several repositories, but no SRCREV_FORMAT
  fix: give each a ;name=, and join the names with _ in SRCREV_FORMAT
- id: no-repository
  pattern: 'SRCREV was used yet no valid SCM|AUTOREV/SRCPV set too late'
  cause: PV or SRCREV needs a repository, but SRC_URI has none at that point
  fix: write the source as git://HOST/PATH;protocol=https;branch=NAME, or remove SRCPV from PV
- id: unexpanded-variable
  pattern: 'URL: ''[^'']{0,300}?\$\{(?P<variable>[\w-]+)\}[^'']{0,300}'' is invalid|Directory name \S{0,500}?\$\{(?P<variable_2>[\w-]+)\}\S{0,500} contains unexpanded'
  cause: '{variable} is not set, so BitBake left its name in the value'
  fix: correct the name, or set {variable}. Another machine, class or layer may be the one that sets it
- id: git-over-http
  pattern: 'if you wish to fetch from a git repository using http|Invalid protocol type'
  cause: the URL's scheme selects the fetcher, and ;protocol= selects how git connects
  fix: write git://HOST/PATH;protocol=https;branch=NAME
- id: git-branch
  as_warning: true
  pattern: 'does not set any branch parameter|number of name and branch parameters is not balanced|no longer supports multiple name parameters'
  cause: a git URL needs exactly one branch and at most one name
  fix: add ;branch=NAME or ;nobranch=1, and give each branch its own SRC_URI entry
- id: bad-url
  pattern: 'URL: ''(?P<url>[^'']*)'' (?:is invalid|has invalid parameters|is missing the required)|Could not find a fetcher which supports|MalformedUrl|NoMethodError|ParameterError|Conflicting revisions|both\.? a ;rev=|Please specify a ;rev=|No method available for this url type|Invalid value for ''(?:unpack|dos)'' parameter|Invalid striplevel parameter|subdir argument isn.t a subdirectory|Must be crate://HOST'
  cause: a SRC_URI entry is malformed {url}
  fix: each entry needs a scheme such as file://, and parameters in the form ;name=value; git over HTTPS is git://...;protocol=https
- id: source-folder
  pattern: 'Using \w+ = \$\{WORKDIR\} is no|S should be set relative to UNPACKDIR|should remove that assignment|Using UNPACKDIR = \S+ is not'
  cause: the recipe sets S in a way that only older series accept
  fix: see 'layergen rules source-folder'
- id: recipe-name
  pattern: too many underscores|is upper case
  cause: the recipe name contains underscores or upper-case letters
  fix: use lower-case letters and hyphens
- id: layer-series
  pattern: 'Layer (?P<layer>\S+) is not compatible with the core layer'
  cause: the layer {layer} is for another Yocto series
  fix: use the layer's branch for this series, or add the series to its LAYERSERIES_COMPAT
- id: layer-missing
  pattern: layer directories do not exist|Unable to parse .*conf/layer.conf.*not found
  cause: a layer in BBLAYERS does not exist
  fix: correct bblayers.conf; a submodule needs 'git submodule update --init'
- id: layer-twice
  pattern: duplicated BBFILE_COLLECTIONS
  cause: two layers have the same collection name
  fix: remove one from BBLAYERS, or rename its collection
- id: layer-dependency
  pattern: "Layer '(?P<layer>[^']+)' depends on layer '(?P<needed>[^']+)'"
  cause: the layer {layer} needs the collection {needed}, which is not in the build
  fix: add the layer that provides it{missing_layer}
- id: append-version
  as_warning: true
  pattern: 'No recipes .*available for:\s+\S*/(?P<bbappend>(?P<name>[^/_\s]+)_%\.bbappend)'
  cause: '{name}_%.bbappend matches only {name}_VERSION.bb: the recipe''s file name has no version, or no layer has the recipe'
  fix: if the recipe is {name}.bb, rename the file to {name}.bbappend; otherwise add the layer that provides it{missing_layer}
  cases: &bbappend-cases
    other-version:
      cause: the bbappend's name does not match the recipe, which is {existing}
      fix: rename the file to {append}, and check that its changes suit that version
    not-parsed:
      cause: the bbappend's name is right, but BitBake does not parse {existing}
      fix: look for a BBMASK that hides the recipe, or a BBFILES_DYNAMIC entry that needs another layer
    masked:
      cause: BBMASK hides {existing} with the pattern {mask}
      fix: change BBMASK so that it does not match the recipe; if the build does not need the recipe, mask the bbappend too
- id: append-for-one-version
  as_warning: true
  pattern: 'No recipes .*available for:\s+(?:\S*/)?(?P<bbappend>(?P<name>[^/_\s]+)_(?P<version>[^/\s]+)\.bbappend)'
  cause: '{name}_{version}.bbappend applies only to version {version} of {name}, and no layer has that version'
  fix: rename the file to {name}_%.bbappend, which matches every version; if no layer has the recipe, add its layer{missing_layer}
  cases: *bbappend-cases
- id: dangling-append
  as_warning: true
  pattern: 'No recipes .*available for(?::\s+(?:\S*/)?(?P<bbappend>(?P<name>[^/_\s]+)\.bbappend))?'
  cause: a bbappend has no matching recipe
  fix: correct the bbappend's name, or add the layer that has the recipe
  cases: *bbappend-cases
- id: unknown-class
  pattern: 'Could not inherit file \S*?(?P<class>[-\w.]+)\.bbclass'
  cause: no layer has the class {class}
  fix: add its layer, or inherit this release's equivalent; 'layergen lint' reports renamed classes
- id: unknown-include
  pattern: 'Could not include required file (?P<file>\S+)'
  cause: no layer has {file}
  fix: correct the path, or add the layer that has it
- id: init-script-name
  pattern: 'inherits update-rc\.d but doesn''t set INITSCRIPT_NAME'
  cause: the recipe inherits update-rc.d, but does not set INITSCRIPT_NAME
  fix: set INITSCRIPT_NAME to the name of the script in /etc/init.d
- id: useradd-unset
  pattern: 'inherits useradd but doesn''t set (?P<variable>USERADD_\w+)'
  cause: the recipe inherits useradd, but does not set {variable}
  fix: set USERADD_PACKAGES = "${{PN}}" and USERADD_PARAM:${{PN}}
- id: packageconfig
  pattern: 'invalid PACKAGECONFIG: (?P<option>[^\s\[]+)|PACKAGECONFIG\[(?P<other>[^\]]+)\] (?:Conflict|Invalid conflict)|Only enable,disable,depend,rdepend'
  cause: the PACKAGECONFIG option {option}{other} does not exist, or conflicts with another enabled option
  fix: see the recipe's PACKAGECONFIG[...] lines
- id: package-variable
  pattern: 'Variable (?P<variable>\w+) is set as not being package specific|recipe uses (?P<other>DEPENDS):'
  cause: '{variable}{other} needs a package override, or has one that is not allowed'
  fix: write RDEPENDS:${{PN}} and FILES:${{PN}}, but plain DEPENDS
- id: name-is-override
  pattern: '\[(?:pn-overrides)\]'
  cause: the recipe's name is also in OVERRIDES, for example as the machine name
  fix: rename the recipe
- id: virtual-at-run-time
  pattern: '\[(?:virtual-slash)\]'
  cause: RDEPENDS or RPROVIDES has a virtual/ name, which only works at build time
  fix: use a package name, or virtual-NAME
- id: missing-class
  pattern: '\[(?:mime|mime-xdg|unhandled-features-check|missing-update-alternatives|configure-gettext|native-last)\]'
  cause: the recipe does not inherit a class that it needs, or inherits its classes in the wrong order
  fix: inherit the class from the message; inherit native last
- id: recipe-metadata
  pattern: '\[(?:missing-metadata|missing-maintainer|src-uri-bad|invalid-chars|unimplemented-ptest)\]'
  cause: the recipe's metadata fails a QA check
  fix: correct the problem in the message
- id: image-type
  pattern: 'No IMAGE_CMD defined for IMAGE_FSTYPES entry ''(?P<type>[^'']*)'''
  cause: no class creates images of type {type}
  fix: correct IMAGE_FSTYPES, or add the class to IMAGE_CLASSES
  cases:
    similar-type: {fix: 'did you mean {similar}? Write that in IMAGE_FSTYPES; {bbclass} must be in IMAGE_CLASSES'}
- id: locked-signature
  as_warning: true
  causes_errors: true
  # Only at the start: as a warning above another error, it must not replace that error's cause.
  pattern: '\A(?:[^\n]{0,200}ERROR: )?The (?P<name>[^\s:]+):do_\w+ sig is computed to be \w+, but the sig is locked to'
  cause: the signatures of {name} are locked, as in an extensible SDK or PetaLinux, so changes to it have no effect
  fix: if you changed {name} or what it depends on, add SIGGEN_UNLOCKED_RECIPES += "{name}" to local.conf or petalinuxbsp.conf
- id: conflicting-features
  pattern: 'contains conflicting IMAGE_FEATURES (?P<features>[^\n]*)'
  cause: 'these image features conflict: {features}'
  fix: remove one from IMAGE_FEATURES or EXTRA_IMAGE_FEATURES
  cases:
    manifest: {fix: 'remove one from image.features'}
- id: init-manager
  pattern: 'VIRTUAL-RUNTIME_init_manager \S+ matches'
  cause: the init manager is not in DISTRO_FEATURES
  fix: set only INIT_MANAGER, in the distro configuration or local.conf
  cases:
    manifest: {fix: 'set only INIT_MANAGER, under conf.set'}
- id: unknown-machine
  pattern: '(?P<variable>MACHINE|DISTRO)[= ]\S* ?(?:is invalid|not found)'
  cause: no layer has a configuration file for this {variable}
  fix: correct it, or add the layer that has it to BBLAYERS
  cases:
    manifest: {fix: "correct it, or add the BSP layer under 'layers'"}
- id: host-tools
  pattern: 'required tools \(as specified by HOSTTOOLS\)'
  cause: programs that BitBake needs are not installed on the host
  fix: install them with the host's package manager
  cases:
    manifest: {fix: "install them; 'layergen setup' prints the command"}
- id: changing-hash
  pattern: 'basehash value changed|Taskhash mismatch'
  cause: 'a task''s inputs changed during the build: a file was edited, or the task uses DATE or TIME'
  fix: build again; exclude such variables from the hash with [vardepsexclude]
- id: dependency-loop
  pattern: '[Dd]ependency loops? |unbuildable tasks were found'
  cause: tasks have a circular dependency
  fix: follow the loop that BitBake prints, and remove one DEPENDS entry; RDEPENDS may be circular
- id: task-loop
  pattern: 'Task \S*/(?P<file>[^/\s]+\.bb):(?P<task>do_\S+) has circular dependency on \S+:(?P<other>do_\S+)'
  cause: in {file}, {task} and {other} each have to run after the other
  fix: correct the 'before' and 'after' of the addtask lines in the recipe, its bbappends and its classes; no task can be both before and after another
- id: no-packaging
  pattern: 'rdepends upon non-existent task do_package\w* in \S*/(?P<name>[^/_\s]+?)(?:_[^/\s]*)?\.bb'
  cause: '{name} is requested as a package, but its packaging tasks are disabled'
  fix: add it to DEPENDS or EXTRA_IMAGEDEPENDS instead of installing it
- id: no-such-task
  pattern: 'depends upon non-existent task (?P<task>\S+) in (?P<file>\S+)'
  cause: '{file} has no task {task}'
  fix: add it there with 'addtask', or correct the dependency
- id: overlay-inputs
  pattern: "(?s)(?:Nothing R?PROVIDES '(?P<name>[^']+)'.*)?(?:Need one '|more than one '.dts)"
  cause: the overlay class does not accept the recipe's files
  fix: supply one .bit, one .dtsi and a shell.json, with plain file names
- id: incompatible-machine
  pattern: "(?s)Nothing R?PROVIDES '(?P<name>[^']+)'.*incompatible with machine (?P<machine>\\S+)"
  cause: '{name} exists, but its COMPATIBLE_MACHINE does not match {machine}'
  fix: allow the SoC, for example with COMPATIBLE_MACHINE:zynqmp = ".*" in the release's override syntax
- id: nda
  pattern: "missing required distro feature 'nda-mtk'"
  cause: the Xtensa HAL is under a Cadence license, and needs NDA_BUILD
  fix: if you have the license, set NDA_BUILD = "1" in local.conf
  cases:
    manifest: {fix: 'if you have the license, set nnapi.nda to true'}
- id: unknown-provider
  pattern: 'PREFERRED_PROVIDER_(?P<target>\S+) set to (?P<name>[^\s,]+), not'
  cause: '{name} is the preferred provider of {target}, but does not provide it'
  fix: set PREFERRED_PROVIDER_{target} to one of the recipes that were skipped
  cases:
    manifest: {fix: 'choose one of the recipes that were skipped, under conf.providers'}
- id: unknown-feature
  pattern: '''(?P<feature>[^'']+)'' in IMAGE_FEATURES [^\n]{0,40}is not a valid image feature'
  cause: no layer has the image feature {feature}
  fix: correct it in IMAGE_FEATURES or EXTRA_IMAGE_FEATURES
  cases:
    manifest: {fix: 'correct it under image.features or IMAGE_FEATURES'}
- id: license-flag
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*restricted licenses? ''(?P<flag>[^'']+)'''
  cause: '{name} is built only if you accept its license flag'
  fix: '{accept_flag}'
- id: missing-feature
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*missing required (?P<kind>distro|machine) features? ''(?P<feature>[^'']+)'''
  cause: '{name} needs the {kind} feature {feature}'
  fix: add it to DISTRO_FEATURES or MACHINE_FEATURES in a conf file; a recipe cannot change them
  cases:
    manifest: {fix: 'add it to DISTRO_FEATURES or MACHINE_FEATURES, under conf.append'}
- id: other-host
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*incompatible with host (?P<host>\S+)'
  cause: '{name} exists, but its COMPATIBLE_HOST does not match {host}'
  fix: remove the package for this architecture or C library, or extend COMPATIBLE_HOST if it does build there
- id: conflicting-feature
  pattern: '(?s)Nothing R?PROVIDES ''(?P<name>[^'']+)''.*conflicting (?P<kind>distro|machine|combined|image) features? ''(?P<feature>[^'']+)'''
  cause: '{name} cannot be built with the {kind} feature {feature}'
  fix: remove the feature in a conf file, or remove the package
- id: u-boot-machine
  pattern: 'Either UBOOT_MACHINE or UBOOT_CONFIG must be set|cannot use UBOOT_MACHINE and UBOOT_CONFIG|selected UBOOT_CONFIG key'
  cause: U-Boot is skipped, because the machine does not select exactly one configuration for it
  fix: in the machine's configuration, set either UBOOT_MACHINE to a defconfig, or UBOOT_CONFIG with a flag for each name
- id: skipped
  pattern: "(?s)Nothing R?PROVIDES '(?P<name>[^']+)'.*was skipped: (?P<reason>[^\\n]*)"
  cause: '{name} exists, but was skipped: {reason}'
  fix: meet that condition, or remove the package
- id: package-in-depends
  pattern: 'Nothing PROVIDES ''(?P<name>[^'']+)''(?:[^\n]*\n){1,12}? +(?P<provider>\S+) RPROVIDES (?P=name)\n'
  cause: '{name} is a package of the recipe {provider}; DEPENDS and bitbake take the names of recipes'
  fix: write {provider} there; RDEPENDS and IMAGE_INSTALL take packages
- id: no-native-variant
  pattern: 'Nothing PROVIDES ''(?P<name>(?P<base>[^'']+)-native|nativesdk-(?P<base_2>[^'']+))''(?:[^\n]*\n){1,4}? +(?:(?P=base)|(?P=base_2))\n'
  cause: the recipe {base} exists, but has no variant {name}
  fix: add BBCLASSEXTEND = "native nativesdk" to it, in a bbappend
- id: unexpanded-name
  pattern: 'Nothing R?PROVIDES ''[^'']{0,200}?\$\{(?P<variable>[^}]{1,100})\}'
  cause: '{variable} is not set, so BitBake left its name in a dependency'
  fix: correct the name, or set {variable}. Another machine, class or layer may be the one that sets it
- id: punctuation-in-name
  pattern: 'Nothing R?PROVIDES ''(?P<name>[^''\s]{0,200}?(?P<character>[,;#\\"])[^''\s]{0,200})'''
  cause: the name {name} has a '{character}' in it
  fix: separate the names only with spaces; a value cannot have comments, and a backslash must end its line
- id: unknown-recipe
  pattern: 'Nothing PROVIDES ''(?P<name>[^'']+)'''
  cause: no layer provides {name} as a recipe; DEPENDS and bitbake do not accept package names
  fix: correct the name or add its layer{missing_layer}
  cases:
    joined-names:
      cause: '{name} looks like {first} and {second} with no space between them; :append and .= do not add a space'
      fix: start the appended value with a space, as in DEPENDS:append = " {second}"
- id: unknown-package
  pattern: 'Nothing RPROVIDES ''(?P<name>[^'']+)''|Required build target ''[^'']+'' has no buildable providers'
  cause: no layer provides {name} as a package; a recipe with that name must also list it in PACKAGES
  fix: use one of the recipe's PACKAGES, correct the name (an append without a leading space joins two names), or add its layer{missing_layer}
  cases:
    joined-names:
      cause: '{name} looks like {first} and {second} with no space between them; :append and .= do not add a space'
      fix: start the appended value with a space, as in IMAGE_INSTALL:append = " {second}"
- id: two-providers
  pattern: Multiple \.bb files are due to be built which each provide (?P<name>[^\s:]+)|Multiple providers are available
  cause: several recipes provide {name}
  fix: choose one with PREFERRED_PROVIDER in a conf file
  cases:
    manifest: {fix: 'choose one under conf.providers'}
