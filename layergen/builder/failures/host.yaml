# The host and PetaLinux.

- id: no-project
  pattern: not inside a PetaLinux project|is not a valid PetaLinux project
  cause: the directory .petalinux is missing, as it often is in a clone
  fix: run 'mkdir .petalinux' in the project
- id: tool-version
  pattern: (?s)last modified by PetaLinux SDK version.*(?:EOF|Otherwise it will exit)
  starts: last modified by PetaLinux SDK version
  cause: the tools are of another release than the project
  fix: source the settings.sh of the project's release
- id: project-path
  pattern: should not include space
  cause: the project's path holds a space
  fix: move or rename it
- id: root
  pattern: Do not use Bitbake as root
  cause: BitBake refuses to run as root
  fix: build as an ordinary user
- id: locale
  pattern: (?:support|make sure locale) (?:the |')en_US\.UTF-8
  starts: en_US.UTF-8
  cause: the host lacks the en_US.UTF-8 locale
  fix: run 'sudo localedef -i en_US -f UTF-8 en_US.UTF-8'; on Debian or Ubuntu it needs the package locales
- id: namespaces
  pattern: User namespaces are not usable
  cause: the host restricts user namespaces
  fix: run 'sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0'
- id: disk-full
  pattern: No space left on device|disk space monitor action
  cause: the disk is full
  fix: "free some room; conf: {{append: {{INHERIT: rm_work}}}} saves much of it"
