# shellcheck shell=bash
# What the other scripts share. They source this file, which moves to the root of the project.
set -euo pipefail
shopt -s extglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=${POLYC_BUILD_DIR:-build}
mkdir -p "$build"
build=$(cd "$build" && pwd)
jobs=$(nproc)
cmake_options=()

say() { printf '\n== %s\n' "$*"; }
has() { command -v "$1" > /dev/null; }

# The CUDA toolkit's installer leaves nvcc out of PATH.
if ! has nvcc && [ -x /usr/local/cuda/bin/nvcc ]; then PATH=$PATH:/usr/local/cuda/bin; fi

# What `polyc expand` prints needs 1.85 or later. rustup leaves its folder out of a script's PATH.
PATH=$build/tools/rust/bin:$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
has_rustc() { [[ $(rustc --version 2> /dev/null) =~ ^rustc\ 1\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 85 ]; }

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

has_gpu() { has nvidia-smi && [[ $(nvidia-smi -L 2> /dev/null) == GPU* ]]; }

say_what_is_left_out() {
  has_rustc || say "Left out, as there is no rustc 1.85 or later: the tests that compare polyc with it."
  local venv=$build/tools/python-tests
  if [ -d "$venv" ] && ! compgen -G "$venv/lib/*/site-packages/torch" > /dev/null; then
    say "Left out, as PyTorch isn't in $venv: the tests of its tensors, and its example."
  fi
  if ! has nvcc; then
    say "Left out, as there is no nvcc: compiling the CUDA code, and running it. Everything runs on the CPU."
  elif ! has_gpu; then
    say "Left out, as there is no GPU: running the CUDA code. nvcc compiles it, and everything runs on the CPU."
  fi
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@")
  if [ "$(id -u)" -eq 0 ]; then "${command[@]}"; else sudo "${command[@]}"; fi
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2> /dev/null)" = installed ]; }

install_packages() {
  local package missing=()
  if ! has apt-get; then
    say "There is no apt here, so these Debian packages must have been installed by other means: $*"
    return
  fi
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing ${missing[*]}"
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}" > /dev/null
}

# Makes ANTLR's tool a command that CMake can call: use_antlr_tool COMMAND...
use_antlr_tool() {
  local tool=$build/tools/antlr4
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "$@")" > "$tool"
  chmod +x "$tool"
  cmake_options+=("-DPOLYC_ANTLR_TOOL=$tool")
}

use_antlr_from_conda() {
  local prefix=$build/tools/antlr
  if [ ! -x "$prefix/bin/antlr4" ]; then
    say "Installing ANTLR from conda-forge in $prefix"
    "$1" create -q -y -p "$prefix" --override-channels -c conda-forge antlr=4.13 antlr-cpp-runtime=4.13
  fi
  use_antlr_tool env "PATH=$prefix/bin:/usr/bin:/bin" antlr4
  # Named one by one, since the prefix also holds a GoogleTest that must not be found.
  cmake_options+=("-DPOLYC_ANTLR_INCLUDE_DIR=$prefix/include/antlr4-runtime"
                  "-DPOLYC_ANTLR_LIBRARY=$prefix/lib/libantlr4-runtime.a")
}

use_antlr_tool_from_maven() {
  local jar=$build/tools/antlr4-$1-complete.jar
  if [ ! -f "$jar" ]; then
    install_packages maven
    say "Fetching ANTLR $1 from Maven Central"
    mvn -q -B dependency:copy "-Dartifact=org.antlr:antlr4:$1:jar:complete" "-DoutputDirectory=$build/tools"
  fi
  use_antlr_tool java -jar "$jar"
}

package_version() { dpkg-query -W -f '${Version}' "$1" | grep -oE '^[0-9]+(\.[0-9]+)+'; }

# A parser from a tool before 4.10 can't run on a runtime from 4.10 on, and Ubuntu 24.04 ships such a pair.
install_antlr() {
  local runtime conda
  install_packages antlr4 libantlr4-runtime-dev
  has apt-get || return 0
  runtime=$(package_version libantlr4-runtime-dev)
  if dpkg --compare-versions "$runtime" lt 4.10 || dpkg --compare-versions "$(package_version antlr4)" ge 4.10; then
    return
  fi
  mkdir -p "$build/tools"
  if conda=$(find_conda); then use_antlr_from_conda "$conda"; else use_antlr_tool_from_maven "$runtime"; fi
}

# Debian's and Ubuntu's rustc are too old. The prefix has a C compiler too, which must stay out of PATH.
install_rustc() {
  local conda prefix=$build/tools/rust-prefix
  if has_rustc || ! conda=$(find_conda); then return; fi
  say "Installing Rust from conda-forge in $prefix"
  "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge 'rust>=1.85'
  mkdir -p "$build/tools/rust/bin"
  ln -sf "$prefix/bin/rustc" "$prefix/bin/cargo" "$build/tools/rust/bin"
  hash -r
}

# Calling Rust from a kernel takes clang and LLVM's tools of the version that rustc was built with.
install_llvm_for_rustc() {
  local conda version prefix
  has_rustc || return 0
  version=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
  if has "clang-$version" && has "llc-$version"; then return; fi
  prefix=$build/tools/llvm-$version
  if [ ! -d "$prefix" ] && has apt-get && apt_get update && apt-cache show "clang-$version" &> /dev/null; then
    install_packages "clang-$version" "llvm-$version"
  elif conda=$(find_conda); then
    say "Using LLVM $version from conda-forge in $prefix"
    [ -d "$prefix" ] ||
      "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "clang=$version" "llvm-tools=$version"
    export POLYC_LLVM_DIR=$prefix/bin
  else
    say "Left out, as there is no clang $version to match rustc: calling Rust from a kernel."
  fi
}

# Makes a virtual environment with what a file lists, unless it has that already: install_python FOLDER FILE
install_python() {
  cmp -s "$2" "$1/requirements.txt" && return
  install_packages python3-venv
  say "Installing $2 in $1"
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$2"
  cp "$2" "$1/requirements.txt"
}

# Has `configure` include the Python package, and the example that uses MPI.
add_python_and_mpi() {
  install_packages python3-dev
  install_python "$build/tools/python-tests" scripts/requirements-test.txt
  cmake_options+=(-DPOLYC_PYTHON=ON "-DPython_EXECUTABLE=$build/tools/python-tests/bin/python")
  has mpiexec || install_packages mpich libmpich-dev
}

# Has `configure` include the tests of the language server. Debian's editors are too old for them.
add_editors() {
  local conda prefix=$build/tools/editors
  install_python "$build/tools/python-tests" scripts/requirements-test.txt
  cmake_options+=("-DPOLYC_LSP_PYTHON=$build/tools/python-tests/bin/python")
  if [ ! -x "$prefix/bin/nvim" ] && conda=$(find_conda); then
    say "Installing Neovim and Helix from conda-forge in $prefix"
    "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge 'nvim=0.12' 'helix=25.07'
  fi
  if [ -x "$prefix/bin/nvim" ]; then
    cmake_options+=("-DPOLYC_NEOVIM=$prefix/bin/nvim" "-DPOLYC_HELIX=$prefix/bin/hx")
  else
    say "Left out, as there is no conda to install them: trying the language server in Neovim and Helix."
  fi
}

# Installs what is missing, and configures $build. The arguments go to CMake.
configure() {
  install_packages g++ cmake dpkg-dev file make ninja-build python3 libfmt-dev libcli11-dev nlohmann-json3-dev libxxhash-dev
  install_packages git libutf8proc-dev libgtest-dev python3-numpy
  # For FileCheck and lit, which has `%if` from version 15 on.
  compgen -G '/usr/lib/llvm-@(1[5-9]|[2-9][0-9])/build/utils/lit/lit.py' > /dev/null || install_packages llvm-19-tools
  install_antlr

  say "Configuring $build"
  [ -f "$build/CMakeCache.txt" ] || cmake_options+=(-G Ninja)
  if has_rustc; then cmake_options+=("-DPOLYC_RUSTC=$(command -v rustc)"); fi
  if has nvcc; then cmake_options+=("-DCMAKE_CUDA_COMPILER=$(command -v nvcc)"); fi
  cmake -S . -B "$build" --log-level=WARNING -DPOLYC_BUILD_TESTS=ON "${cmake_options[@]}" "$@"
}

build_targets() {
  say "Building $*"
  cmake --build "$build" --parallel "$jobs" --target "$@"
}
