# Sourced by the other scripts: installs what is missing and builds hmppc.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# Programs that come from conda-forge, one folder for each package.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/hmppc

has() {
  command -v "$1" >/dev/null
}

install_debian_packages() {
  local missing=() sudo=() package
  if ! has apt-get; then
    echo "This is not Debian: taking it that the equivalents of $* are installed." >&2
    return
  fi
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source need not stop us: the install says if a package cannot be had.
  "${sudo[@]}" apt-get update -qq || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# provide PROGRAM PACKAGE: puts a program on the PATH, from conda-forge if need be. Fails if it cannot.
provide() {
  local prefix=$tools/$2
  if has "$1"; then
    return
  fi
  if [[ ! -x $prefix/bin/$1 ]]; then
    has micromamba || return
    echo "Installing $2 from conda-forge in $prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$2" || return
  fi
  PATH=$PATH:$prefix/bin
}

# build_hmppc [CMAKE OPTION...]
build_hmppc() {
  local generator=()
  install_debian_packages gcc g++ make cmake ninja-build python3 clang-22 llvm-22-dev \
    llvm-22-tools libclang-22-dev libclang-cpp22-dev libomp-22-dev libisl-dev libboost-context-dev \
    libflang-22-dev gfortran
  if [[ ! -f $build/CMakeCache.txt ]]; then
    generator=(-G Ninja -DCMAKE_C_COMPILER="${CC:-clang-22}" -DCMAKE_CXX_COMPILER="${CXX:-clang++-22}")
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${generator[@]}" "$@"
  cmake --build "$build" --parallel "$(nproc)"
}
