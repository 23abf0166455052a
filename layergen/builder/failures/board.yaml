# What the board says.

- id: no-empty-slot
  starts: no empty slot
  pattern: no empty slot
  cause: another overlay is loaded
  fix: run 'xmutil unloadapp' first
- id: no-such-overlay
  starts: No package found for
  pattern: 'No package found for (?P<name>\S+)'
  cause: dfx-mgr knows no overlay {name}
  fix: see 'xmutil listapps'; its directory in /lib/firmware/xilinx needs a shell.json
- id: load-error
  starts: 'oad Error:'
  pattern: '[Ll]oad Error:'
  cause: dfx-mgr refused to load the overlay, and keeps the reason in its log
  fix: run 'xmutil unloadapp' and try again; then see 'journalctl -u dfx-mgr' and 'dmesg'
- id: fingerprint
  starts: CHECK fingerprint fail
  pattern: CHECK fingerprint fail
  cause: the model was compiled for another DPU, or with another Vitis AI release
  fix: compile it with this design's arch.json; 'xdputil query' shows the board's fingerprint
- id: xclbin-path
  starts: 'Check failed: fd_ > 0'
  pattern: 'Check failed: fd_ > 0'
  cause: the runtime cannot open the xclbin that /etc/vart.conf names
  fix: point it at /lib/firmware/xilinx/NAME/NAME.xclbin
- id: crlf-script
  starts: bad interpreter
  pattern: bad interpreter
  cause: the script has CRLF line ends, or its interpreter is not in the image
  fix: save it with LF, and add the interpreter's package under 'packages'
- id: unit-not-executable
  starts: ['Failed to locate executable', 'Failed to execute', 'Failed at step']
  pattern: '(?:Failed to (?:locate executable|execute)|Failed at step EXEC spawning) (?P<file>/[^\s:]+): Permission denied'
  cause: the unit's program {file} is not executable
  fix: install it with mode 0755
- id: unit-program
  pattern: '(?:Failed to (?:locate executable|execute)|Failed at step EXEC spawning) (?P<file>[^\s:]+): No such file'
  cause: the unit's ExecStart names {file}, which is not in the image, or whose interpreter is not
  fix: make ExecStart and the installed path agree; 'layergen lint' compares them
- id: unit-user
  starts: ['status=21']
  pattern: 'Failed at step (?:USER|GROUP)|status=21[67]/'
  cause: the unit's User or Group is not in the image
  fix: add it under system.users, or with the useradd class
- id: unit-directory
  starts: ['status=2']
  pattern: 'Failed at step (?:CHDIR|NAMESPACE)|status=2(?:00|26)/'
  cause: a directory that the unit names does not exist
  fix: install it, or have StateDirectory or RuntimeDirectory make it
- id: shared-library
  starts: ['error while loading shared', 'GLIBC']
  pattern: 'error while loading shared libraries: (?P<file>[^\s:]+)|version \W(?P<other>GLIBC\w*_[\d.]+)\W not found'
  cause: the image has no {file}{other}
  fix: add the library's package under 'packages', or build the program for this image
- id: no-module
  starts: ['FATAL: Module', 'modprobe: module', 'Failed to find module']
  pattern: '[Mm]odule (?P<module>\S+) not found in|Failed to find module .(?P<other>[-\w]+)'
  cause: 'the image has no module {module}{other}: its option did not reach the kernel, or its package is not installed'
  fix: 'look in /proc/config.gz. If it is off, set it under kernel.config: a .cfg file is merged only by a recipe that inherits kernel-yocto. If it is m, add kernel-module-{module}{other} under ''packages'''
- id: other-kernel
  starts: ['Invalid module format', 'version magic', 'disagrees about version']
  pattern: 'Invalid module format|version magic|disagrees about version of symbol'
  cause: the module was built for another kernel than the one that runs
  fix: write the kernel and the root file system of one build to the card
- id: no-root
  starts: ['VFS: Unable to mount', 'VFS: Cannot open root']
  pattern: 'Unable to mount root fs|Cannot open root device'
  cause: the kernel does not find its root file system
  fix: check root= and rootwait in kernel.cmdline, and that the drivers of the card and the file system are built in
- id: no-init
  starts: ['No working init', 'Attempted to kill init']
  pattern: 'No working init found|Attempted to kill init'
  cause: the root file system has no init that runs
  fix: check root= and init=, and that the image has packagegroup-core-boot
- id: no-firmware
  starts: ['Direct firmware load']
  pattern: 'Direct firmware load for (?P<file>\S+) failed(?=[^\n]*\n[^\n]*(?:probe|failed))'
  cause: the image has no /lib/firmware/{file}
  fix: add its linux-firmware package under 'packages', or the file under 'files'
- id: unit-timeout
  starts: ['operation timed out']
  pattern: '(?<![-\w.@\\])(?P<name>[-\w.@\\]{1,200}?)\.service: start operation timed out'
  cause: '{name} never told systemd that it had started'
  fix: if it does not fork or notify, write Type=simple
- id: unit-failed
  starts: ['Main process exited', 'Failed with result', 'Failed to start']
  pattern: '(?<![-\w.@\\])(?P<name>[-\w.@\\]{1,200}?)\.service: (?:Main process exited, code=\w+, status=(?!0/|15/|143)|Failed with result)|FAILED[^\n]{0,10}\] Failed to start (?P<other>[^\n]{1,200})'
  cause: the unit {name}{other} failed, and this log does not say why
  fix: see 'journalctl -b -u UNIT' for what its program printed
