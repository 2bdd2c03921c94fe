# Shared by the scripts and by CI. Source it from bash. It writes only to standard error, and
# leaves standard input alone.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages NAME...: installs those that are missing. Where there is no apt it does nothing,
# and CMake says what it lacks.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local installed name missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}:\n' "$@" 2>/dev/null) || true
  for name; do
    [[ $'\n'$installed == *$'\n'"installed:$name:"* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  {
    "${sudo[@]}" apt-get update -qq || true # One broken source need not stop the rest.
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build libz3-dev libabsl-dev libsimdjson-dev libprotozero-dev \
    libcli11-dev libgmock-dev librapidcheck-dev libbenchmark-dev
}

# configure FOLDER [CMAKE_ARGUMENT]...: a unity build, which reads each header far fewer times.
configure() {
  cmake -S "$root" -B "$root/$1" -G Ninja -DCMAKE_UNITY_BUILD=ON "${@:2}"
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
    { [[ -f $root/build/cmake_install.cmake ]] || configure build; } && build build "$@"
  } 9>"$root/build/.lock" </dev/null
}
