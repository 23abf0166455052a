# The root file system and the card.

- id: path-conflict
  pattern: 'file (?P<file>/.*?) conflicts between attempted installs of (?P<name>\S+)-[^-\s]+-[^-\s]+ and (?P<rival>\S+)-[^-\s]+-[^-\s]+'
  cause: the packages {name} and {rival} both install {file}
  fix: install it from one of them only; to replace another recipe's file, give that recipe a bbappend under 'recipes'
- id: file-clash
  pattern: 'Package (?P<name>\S+) wants to install file \S*?rootfs(?P<file>/\S+)\s+(?:\* )?But that file is already provided by package\s+\* (?P<rival>\S+)|trying to overwrite .(?P<other>/[^\s\x27]+)'
  cause: two packages both install {file}{other}
  fix: install it from one of them only; to replace another recipe's file, give that recipe a bbappend under 'recipes'
- id: excluded-package
  pattern: '(?s)(?:package (?P<needer>\S+)-[^-\s]+-[^-\s]+ (?:from \S+ )?requires [^\n]*\n(?:[^\n]*conflicting requests\n)?[^\n]*)?package (?P<excluded>\S+)-[^-\s]+-[^-\s]+ (?:from \S+ )?is (?:filtered out by exclude|excluded)'
  cause: '{excluded} is excluded from the image, but another package needs it'
  fix: take it out of PACKAGE_EXCLUDE and BAD_RECOMMENDATIONS, or leave out what needs it
  cases:
    excluded: {fix: 'take {excluded} out of image.exclude, or leave out what needs it'}
- id: package-conflict
  pattern: 'package (?P<name>\S+)-[^-\s]+-[^-\s]+ (?:from \S+ )?conflicts with (?P<rival>\S+)'
  cause: '{name} and {rival} cannot be in one image'
  fix: take one out of 'packages' or image.features, or name it under image.exclude
- id: missing-requirement
  pattern: 'nothing provides (?P<needed>/\S+|\S+\.so\S*) needed by (?P<name>\S+)-[^-\s]+-[^-\s]+'
  cause: '{name} needs {needed}, which no package of the build has'
  fix: add the package that has it under 'packages', or correct the file that asks for it
- id: missing-module
  pattern: '(?:No match for argument:|nothing provides|Couldn''t find anything to satisfy|Unable to locate package) ''?(?P<name>kernel-module-[^\s'']+)'
  cause: 'the kernel builds no {name}: its option is off, or built in'
  fix: set the option to m under kernel.config, or take the package out
- id: empty-package
  pattern: "(?s)(?:Could not invoke dnf|Unable to install packages).*?(?:No match for argument:|nothing provides|anything to satisfy|Unable to locate package) '?(?P<name>[^\\s']+)"
  cause: the package manager cannot install {name}; an empty package is not made, as when all its files go into -dev and -staticdev
  fix: name a package that the recipe fills, or have the recipe install its files; an app can list them under its 'files'
- id: postinst
  pattern: 'Postinstall scriptlets of (?P<packages>[^\n]{1,500}?) have failed|postinstall intercept hook|following packages could not be configured offline'
  cause: a package's install script {packages} fails on the build host
  fix: have it work below $D; what needs the board goes into pkg_postinst_ontarget
- id: unknown-group
  pattern: '(?:useradd|usermod|groupmems): (?P<kind>group|user) ''(?P<account>[^'']+)'' does not exist'
  cause: the {kind} {account} does not exist at that point
  fix: make it first, or use the manifest's system.users
- id: account
  pattern: '(?:user|group)(?:add|mod|mems|del) command did not succeed|Invalid command in EXTRA_USERS_PARAMS|Unable to parse arguments for (?:USER|GROUP)ADD_PARAM|does not have a static ID defined'
  cause: an account cannot be made as it is described
  fix: correct USERADD_PARAM or EXTRA_USERS_PARAMS; the task's log has the command's own message
- id: unit-enable
  pattern: 'Failed to (?:enable|preset) unit|Systemctl main enable issue in|SystemdUnitNotFoundError'
  cause: a unit names another that is not installed
  fix: correct its Also or WantedBy, or install that unit
- id: overlayfs-units
  pattern: 'Not all mount paths and units are installed'
  cause: OVERLAYFS_MOUNT_POINT has no mount unit in the image
  fix: install one, or add it to OVERLAYFS_QA_SKIP
- id: rootfs-size
  pattern: 'The rootfs size (?P<actual>\d+)\(K\) exceeds IMAGE_ROOTFS_MAXSIZE'
  cause: the root file system has {actual} kB, which is over the limit
  fix: raise IMAGE_ROOTFS_MAXSIZE, or take packages out
- id: ubi-arguments
  pattern: 'MKUBIFS_ARGS and UBINIZE_ARGS have to be set'
  cause: a UBI image needs the flash's geometry
  fix: set MKUBIFS_ARGS and UBINIZE_ARGS, under conf.set
- id: no-kickstart
  pattern: 'No kickstart files from WKS_FILES were found: (?P<file>\S+)'
  cause: no layer has {file} in its wic directory
  fix: put it there, or name the file with image.wic.wks
- id: no-boot-files
  pattern: 'No boot files defined|Malformed boot file entry'
  cause: the kickstart file has a boot partition, and IMAGE_BOOT_FILES is unset or malformed
  fix: list the kernel and the boot loader's files in IMAGE_BOOT_FILES, or under image.wic.bootfiles
- id: wic-source
  pattern: 'The ''(?P<source>[^'']+)'' --source specified for \S+ doesn''t exist'
  cause: wic has no source plugin {source}
  fix: correct the kickstart file; 'wic list source-plugins' has the names
- id: kickstart-syntax
  pattern: '(?P<place>[^\s/]{1,200}\.wks(?:\.in)?:\d+): (?P<reason>[^\n]+)'
  cause: '{place} is malformed: {reason}'
  fix: correct the line; only a .wks.in file may have variables
- id: wic-tool
  pattern: 'A native program (?P<tool>\S+) required to build the image was not found'
  cause: wic needs {tool}
  fix: add its -native recipe to WKS_FILE_DEPENDS
- id: wic-layout
  pattern: 'partition has a size of zero|Could not place \S+ at offset|not possible to create empty|setting custom partition (?:name|type) is not|unrecognized bootimg-efi loader'
  cause: a partition of the kickstart file cannot be made as it is described
  fix: give it a --size, keep --offset behind the one before, and use --ptable gpt for names and types
- id: root-size
  pattern: 'Actual rootfs size \((?P<actual>\d+) kB\) is larger than allowed size (?P<allowed>\d+) kB'
  cause: a partition of {allowed} kB is too small for its {actual} kB of files
  fix: raise image.wic.boot_size or image.wic.root_size, whichever is that size
  cases:
    boot-full:
      cause: the boot files take {actual} kB, and the boot partition has {allowed} kB
      fix: raise image.wic.boot_size
    root-full:
      cause: the root file system takes {actual} kB, and its partition has {allowed} kB
      fix: raise image.wic.root_size
    own-kickstart: {fix: raise that partition's --fixed-size in the file that image.wic.wks names}
- id: initramfs-size
  pattern: INITRAMFS_MAXSIZE
  cause: the initramfs is too large; a bbappend to IMAGE_INSTALL reaches every image
  fix: list the packages under 'packages', not under conf.append, or boot from an ext4 partition
- id: kickstart-name
  pattern: '(?s)wic create.*list index out of range|^\S*ERROR\S* list index out of range'
  cause: under petalinux-package, it did not find wic's output
  fix: name your kickstart file rootfs.wks
