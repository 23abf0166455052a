# What prebuilt programs and scripts need from the image.

# Where the image has each interpreter, and its package. Every image has those with no package.
interpreters:
  sh: {path: /bin/sh}
  ash: {path: /bin/ash, package: busybox}
  awk: {path: /usr/bin/awk, package: busybox}
  bash: {path: /bin/bash, package: bash, is_in_core: true}
  env: {path: /usr/bin/env}
  node: {path: /usr/bin/node, package: nodejs}
  perl: {path: /usr/bin/perl, package: perl, is_in_core: true}
  python3: {path: /usr/bin/python3, package: python3-core, is_in_core: true}
  tclsh: {path: /usr/bin/tclsh, package: tcl}

# These take the path of a script as their first argument.
script_runners: [sh, ash, bash, lua, node, perl, python3, ruby, tclsh]

# The libraries of the C library and the compiler, which every recipe depends on. Names are sonames up to ".so".
toolchain_libraries: >-
  ld-linux ld-linux-aarch64 ld-linux-armhf ld-linux-x86-64 libanl libatomic libc libdl libgcc_s libgomp libm libpthread
  libresolv librt libstdc++ libutil

# The recipes of libraries that the core layer has in every release.
library_recipes:
  libasound: alsa-lib
  libbz2: bzip2
  libcap: libcap
  libcrypt: virtual/crypt
  libcrypto: openssl
  libcurl: curl
  libdbus-1: dbus
  libexpat: expat
  libffi: libffi
  libgio-2.0: glib-2.0
  libglib-2.0: glib-2.0
  libgobject-2.0: glib-2.0
  liblzma: xz
  libncurses: ncurses
  libncursesw: ncurses
  libpng16: libpng
  libreadline: readline
  libsqlite3: sqlite3
  libssl: openssl
  libtinfo: ncurses
  libusb-1.0: libusb1
  libuuid: util-linux
  libxml2: libxml2
  libz: zlib

# Packages that hold only a library, and so are renamed after its soname.
renamed_packages: >-
  libasound libatomic libcrypto libcurl libdrm libffi libgcc libgomp libgpiod libmodbus libnl libpcap libpng libsqlite3
  libssl libstdc++ libudev libusb1 libyaml zlib
