#!/bin/sh
# Stands first on PATH under QEMU's names while petalinux-boot runs, which has no option for its user-mode network.
# Takes "-layergen-network OPTIONS" off the command line, adds OPTIONS to that network, and runs the real QEMU.

options='' previous='' has_network=''
for argument; do
    [ "$previous" != -layergen-network ] || options=$argument
    previous=$argument
done

previous=''
for argument; do
    shift
    case $previous/$argument in
        */-layergen-network | -layergen-network/*) ;;
        -netdev/user* | -net/user* | -nic/user*)
            # To QEMU, two commas in a row are one literal comma.
            set -- "$@" "${argument%,}${options:+,$options}"
            has_network=yes
            ;;
        *) set -- "$@" "$argument" ;;
    esac
    previous=$argument
done
# Without a network option, QEMU would connect the machine's first port to an open network.
[ -n "$has_network" ] || [ -z "$options" ] || set -- "$@" -nic "user,$options"

PATH=$(echo "$PATH" | tr : '\n' | grep -vxF "${0%/*}" | paste -sd:)
exec "${0##*/}" "$@"
