# What is known of the programs, the accounts and the ssh options that a manifest may name.

# Programs that a base image usually has: BusyBox in poky's configuration, the init systems, and the vendors' tools.
base_programs: >-
  ash awk basename cat chgrp chmod chown chroot cp cut date dd df dmesg du echo env false find flock fstrim getty grep
  gzip head hostname hwclock id ifconfig ifdown ifup insmod ip kill killall klogd ln logger logread losetup ls mkdir
  mkfifo mknod modprobe mount mv nc netstat nohup pgrep pidof ping printf ps reboot rfkill rm rmmod route run-parts sed
  seq setsid sh sleep start-stop-daemon stty su swapon sync sysctl syslogd tail tar tee test tftp time top touch true
  udhcpc udhcpd umount uname uptime usleep watch wget xargs yes
  agetty journalctl poweroff shutdown systemctl systemd-cat systemd-notify systemd-run udevadm
  dropbear sshd dfx-mgr-client fpgautil xmutil nvpmodel

# Programs that go into the background unless they are given one of these options. The first is the usual one.
foreground_options:
  chronyd: [-n, -d, -q, -Q]
  crond: [-f, -n]
  dnsmasq: [-k, -d, --keep-in-foreground, --no-daemon]
  dropbear: [-F, -i]
  gpsd: [-N, --foreground]
  httpd: [-f, -X, -DFOREGROUND, FOREGROUND, -i]
  klogd: [-n]
  lighttpd: [-D]
  ntpd: [-n, -d, -q, --nofork]
  rsyslogd: [-n]
  snmpd: [-f]
  sshd: [-D, -d, -i]
  syslogd: [-n, -F]
  telnetd: [-F, -i]
  udhcpc: [-f, -q, --foreground]
  udhcpd: [-f]

# Options that send a program into the background. Those under "*" do so in nearly every program that has them.
background_options:
  "*": [--daemon, --daemonize, --daemonise, --background, --fork, --detach]
  gunicorn: [-D]
  hostapd: [-B]
  memcached: [-d]
  mosquitto: [-d]
  start-stop-daemon: [-b]
  wpa_supplicant: [-B]

# Users of base-passwd, and of the packages that every image with systemd has.
base_users: >-
  root daemon bin sys sync games man lp mail news uucp proxy www-data backup list irc nobody
  messagebus systemd-network systemd-resolve systemd-timesync

# Groups of base-passwd with the core layer's patches, and those that common recipes of the core and vendor layers add.
base_groups: >-
  root daemon bin sys adm tty disk lp mail news uucp man proxy kmem input dialout fax voice cdrom floppy tape sudo audio
  dip www-data backup operator list irc src shadow utmp video sasl plugdev kvm sgx staff games shutdown wheel users
  nogroup clock
  aie crontab docker lpadmin netdev pulse render seat systemd-journal tracing wayland weston-launch

# The accounts that the vendors' images make for logging in. A manifest for several boards may remove one that only
# some of them have.
vendor_users: amd-edf petalinux

# Options of a line in authorized_keys, from sshd(8). Those that end in = take a value in double quotes.
key_options: >-
  agent-forwarding cert-authority command= environment= expiry-time= from= no-agent-forwarding no-port-forwarding no-pty
  no-touch-required no-user-rc no-x11-forwarding permitlisten= permitopen= port-forwarding principals= pty restrict
  touch-required tunnel= user-rc verify-required no-verify-required x11-forwarding

# Those that some version of dropbear knows, as its svr-authpubkeyoptions.c spells them. It refuses a key with another.
dropbear_key_options: >-
  command= no-agent-forwarding no-port-forwarding no-pty no-touch-required no-X11-forwarding permitlisten= permitopen=
  restrict verify-required
