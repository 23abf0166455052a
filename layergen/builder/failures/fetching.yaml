# Fetching, unpacking, patching and licences.

- id: no-network
  pattern: Network access disabled through BB_NO_NETWORK
  cause: a source is not in DL_DIR, and BB_NO_NETWORK forbids fetching it
  fix: allow the network, or fill the directory of cache.downloads on a machine that has it
- id: missing-source
  pattern: "Unable to get checksum for (?P<name>\\S+) SRC_URI entry (?P<file>[^\\s:]+)|Unable to find file file://(?P<other>\\S+)"
  cause: the local source {file}{other} is in none of the directories that BitBake searches
  fix: put it into files/ beside the recipe; a bbappend must add that directory to FILESEXTRAPATHS
- id: no-checksum
  pattern: 'Missing SRC_URI checksum|No checksum specified for|NoChecksumError'
  cause: a download has no checksum in the recipe
  fix: add the SRC_URI[sha256sum] line that the log prints, if you trust the file
  cases:
    app: {fix: 'run ''layergen pin'''}
- id: checksum
  pattern: Checksum mismatch|checksum .* when .* was expected
  cause: a download is not the file that the recipe expects
  fix: check the URL and its sha256
  cases:
    app: {fix: 'check url and sha256 under apps.{recipe}.source'}
- id: revision
  pattern: 'Unable to find revision (?P<commit>\w+)|Unable to resolve \S+ in upstream git'
  cause: the commit {commit} is not on the branch that SRC_URI names
  fix: correct ;branch= or SRCREV; many repositories have main, not master
  cases:
    app: {fix: 'correct branch and rev under apps.{recipe}.source'}
- id: git-access
  pattern: 'Permission denied \(publickey|Host key verification failed|could not read Username|Authentication failed'
  cause: the server wants a login, and BitBake cannot ask for one
  fix: use ;protocol=ssh with a key in ssh-agent, and try 'git ls-remote' as the same user
- id: git-lfs
  pattern: 'has LFS content, install git-lfs'
  cause: the repository uses Git LFS, and the host lacks it
  fix: install git-lfs, or add ;lfs=0
- id: source-wildcard
  pattern: 'urls using globbing are no longer supported'
  cause: SRC_URI has a wildcard
  fix: name each file, or their directory
- id: unpack
  pattern: 'Unpack(?:Error| failure)(?:[^\n]{0,4000}file://(?P<file>[^\s'';]+))?'
  cause: the source {file} is not the archive that its name says
  fix: 'look at the file: it may be a web page, a Git LFS pointer, or cut short'
- id: fetch
  pattern: Unable to fetch URL from any source|Fetcher failure
  cause: a source could not be fetched
  fix: check the URL, its branch and revision, and the network
- id: patch-target
  pattern: '(?s)Applying patch ''(?P<patch>[^'']+)''.*can''t find file to patch|patchdir ''[^'']*'' is incorrect'
  cause: '{patch} is for a file that is not in S'
  fix: correct S, or give the entry ;striplevel= or ;patchdir=
- id: patch-applied
  pattern: '(?s)Applying patch ''(?P<patch>[^'']+)''.*(?:can be reverse-applied|previously applied\) patch)'
  cause: the source has the change of {patch} already
  fix: take the patch out
- id: patch
  pattern: '(?s)Applying patch ''(?P<patch>[^'']+)''.*?(?:checking|patching) file (?P<file>\S+)\n(?:Hunk [^\n]* succeeded[^\n]*\n)*Hunk #\d+ FAILED'
  cause: '{patch} does not apply to {file}: it was made for another version, or has other line ends'
  fix: make it again on this source, with 'devtool modify {recipe}'
  cases:
    app: {fix: 'make it again on this source, or take it out of apps.{recipe}.patches'}
- id: other-patch
  pattern: 'Applying patch ''|Importing patch ''|Could not apply patches|Patch failures can be resolved'
  cause: a patch does not apply to this version of the source
  fix: make it again with 'devtool modify {recipe}'; a kernel's patch must come of 'git format-patch'
- id: patch-fuzz
  pattern: 'Fuzz detected|\[patch-fuzz\]'
  cause: a patch applies only with its context ignored, perhaps in the wrong place
  fix: 'refresh it: ''devtool modify {recipe}'', then ''devtool finish --force-patch-refresh'''
- id: patch-status
  pattern: '(?:Missing|Malformed) Upstream-Status'
  cause: a patch has no valid Upstream-Status
  fix: 'add ''Upstream-Status: Pending'' to its header'
- id: license-changed
  pattern: 'LIC_FILES_CHKSUM does not match for file://(?P<file>[^;\s]+)[^\n]*\n[^\n]*new md5 checksum is (?P<md5>\w+)'
  cause: the licence text {file} is not the one that the recipe was written for
  fix: read it, and then write md5={md5} in LIC_FILES_CHKSUM
- id: license
  pattern: does not have license file information|LIC_FILES_CHKSUM (?:does not match|points to an invalid)|does not have the LICENSE field
  cause: the recipe's licence or its checksum is missing or wrong
  fix: correct LIC_FILES_CHKSUM, or set LICENSE = "CLOSED"
  cases:
    app: {fix: 'correct apps.{recipe}.license, or the top-level license'}
    files: {fix: correct the top-level license}
- id: license-name
  pattern: '\[(?:license-exists|license-no-generic|license-syntax|license-format|license-file-missing|obsolete-license|unlisted-pkg-lics)\]'
  cause: LICENSE has a name or a form that the release does not know
  fix: use SPDX names, joined by & and |; give an own licence its text with NO_GENERIC_LICENSE
- id: incompatible-license
  pattern: '\[(?:incompatible-license|license-incompatible)\]|cannot be installed into the image because it has incompatible'
  cause: a package's licence is in INCOMPATIBLE_LICENSE
  fix: leave the package out, or name it in INCOMPATIBLE_LICENSE_EXCEPTIONS
