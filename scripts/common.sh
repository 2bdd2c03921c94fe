# Shared by the scripts and by CI. Source it from bash. It writes only to standard error, and
# leaves standard input alone.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# onnxruntime's wheels report on their use unless this is set before they load.
export ORT_DISABLE_TELEMETRY=1

die() {
  printf '%s\n' "$@" >&2
  exit 2
}

# lacking WHAT: stops, and says how to get what the build needs on any system.
lacking() {
  die "dimsat needs $1. On any Linux, and without root, conda-forge has all that it needs:" \
    "  micromamba create -f environment.yml && micromamba activate dimsat" \
    "Then run this command again."
}

compiler() { command -v "${CXX:-c++}" || true; }

# A conda compiler cannot use the system's libraries. An environment without one, such as `base`,
# has no bearing on the build.
uses_conda() { [[ -n ${CONDA_PREFIX:-} && $(compiler) == "$CONDA_PREFIX"/* ]]; }

# install_packages NAME...: installs those that are missing. With conda, or where there is no apt,
# it does nothing, and CMake says what it lacks.
install_packages() {
  if uses_conda || ! command -v apt-get >/dev/null; then return 0; fi
  local installed name missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}:\n' "$@" 2>/dev/null) || true
  for name; do
    [[ $'\n'$installed == *$'\n'"installed:$name:"* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    sudo=(sudo)
    command -v sudo >/dev/null && sudo true || lacking "root to run: apt install ${missing[*]}"
  fi
  echo "Installing ${missing[*]}" >&2
  {
    "${sudo[@]}" apt-get update -qq || true # One broken source need not stop the rest.
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null || lacking "packages that apt could not install: ${missing[*]}"
}

install_build_packages() {
  install_packages g++ cmake ninja-build libz3-dev libabsl-dev libsimdjson-dev libcli11-dev \
    libgmock-dev
}

# conda_create PREFIX ARGUMENT...: makes an environment from conda-forge, unless it is there.
conda_create() {
  [[ ! -d $1/conda-meta ]] || return 0
  local tool
  tool=$(command -v micromamba || command -v mamba) ||
    die "This needs micromamba or mamba: https://mamba.readthedocs.io"
  "$tool" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# in_conda PREFIX COMMAND...: runs the command as if that environment were active.
in_conda() { CONDA_PREFIX=$1 PATH=$1/bin:$PATH "${@:2}"; }

# What CMake cannot complain of itself.
check_tools() {
  local version missing=()
  [[ -n $(compiler) ]] || missing+=("a C++ compiler")
  command -v ninja >/dev/null || missing+=(Ninja)
  read -r _ _ version < <(cmake --version 2>/dev/null) || version=0
  printf '%s\n' 3.22 "$version" | sort --version-sort --check=quiet || missing+=("CMake 3.22 or later")
  ((${#missing[@]} == 0)) || lacking "$(printf '%s, ' "${missing[@]}" | sed 's/, $//')"
}

# configure FOLDER [CMAKE_ARGUMENT]...: a unity build, which reads each header far fewer times.
configure() {
  check_tools
  local folder=$root/$1 prefix=
  ! uses_conda || prefix=$CONDA_PREFIX
  # CMake would keep the compiler and the libraries that it found in another environment.
  is_for_this_environment "$1" || rm -rf "$folder"/{CMakeCache.txt,CMakeFiles,cmake_install.cmake}
  mkdir -p "$folder"
  echo "$prefix" >"$folder/.conda_prefix"
  cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON \
    ${prefix:+"-DCMAKE_PREFIX_PATH=$prefix"} "${@:2}"
}

is_for_this_environment() {
  [[ $(cat "$root/$1/.conda_prefix" 2>/dev/null) == "$(! uses_conda || echo "$CONDA_PREFIX")" ]]
}

# build FOLDER [TARGET]...
build() {
  cmake --build "$root/$1" --parallel "$(nproc)" ${2:+--target "${@:2}"}
}

# configure_sanitized FOLDER SANITIZERS [CMAKE_ARGUMENT]...
configure_sanitized() {
  install_build_packages
  install_packages clang-19 libclang-rt-19-dev llvm-19
  configure "$1" -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None -DDIMSAT_CUDA=OFF \
    -DDIMSAT_SANITIZE="$2" "${@:3}"
}

# build_default TARGET...: brings build/ up to date, one caller at a time.
build_default() {
  mkdir -p "$root/build"
  {
    flock 9
    { [[ -f $root/build/cmake_install.cmake ]] && is_for_this_environment build ||
      configure build --log-level=WARNING; } && build build "$@"
  } 9>"$root/build/.lock" </dev/null
}
