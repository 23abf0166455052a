# Yocto series, oldest first. An entry lists only what changed since the one above it.
# The keys are those of Series in releases.py.

- name: thud
  lint_only: true
  colon_syntax: absent
  unpack: workdir
  spdx_licenses: false
  wks_folder: wic
  wic_script: true
- name: warrior
- name: zeus
  lint_only: false
- name: dunfell
  colon_syntax: backported
- name: gatesgarth
  colon_syntax: absent
- name: hardknott
  colon_syntax: backported
  spdx_licenses: true
- name: honister
  colon_syntax: required
- name: kirkstone
- name: langdale
- name: mickledore
- name: nanbield
- name: scarthgap
- name: styhead
  unpack: sources-unpack
- name: walnascar
- name: whinlatter
  unpack: sources
- name: wrynose
  wks_folder: files/wic
  wic_script: false
