#!/bin/sh
# Stands in for rustc or an LLVM tool, by the name that it is run under, and knows only its version.
case "${0##*/}" in
  rustc) printf 'release: 1.90.0\nLLVM version: 20.1.8\n' ;;
  opt) echo 'Debian LLVM version 20.1.2' ;;
  *) echo 'Debian LLVM version 14.0.6' ;;
esac
