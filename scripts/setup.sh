# shellcheck shell=bash
# What the other scripts share. They source it from the root of the repository.

# Without this, ccache passes over whatever uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# Prints the packages that scripts/packages.txt lists for the given purposes.
packages_for() {
  local package purpose
  while read -r package purpose; do
    if [[ $package != \#* && " $* " == *" $purpose "* ]]; then
      echo "$package"
    fi
  done <scripts/packages.txt
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# Installs what is missing for the given purposes. Where it cannot, it says what is needed and goes on, since
# the libraries may have come another way.
install_packages() {
  local package missing=()
  for package in $(packages_for "$@"); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if command -v apt-get >/dev/null; then
    echo "Installing ${missing[*]}" >&2
    apt_get update || echo "The package lists could not all be updated." >&2
    apt_get install --yes --no-install-recommends "${missing[@]}" && return 0
  fi
  echo "limber needs these Debian packages or their equivalents, and cannot install them here:" >&2
  echo "  ${missing[*]}" >&2
  echo "Going on, in case they are there already." >&2
}

# Makes a prefix with a package from conda-forge. Usage: install_from_conda PREFIX PACKAGE
install_from_conda() {
  local installer
  if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "This needs micromamba, mamba or conda. Install one, or install $2 from its makers." >&2
    return 1
  fi
  "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2"
}

# Prints how many MiB of memory are free, within a container's limit if there is one.
free_memory_mib() {
  local free=4096 limit
  if [[ -r /proc/meminfo ]]; then
    free=$(awk '/^MemAvailable:/ { print int($2 / 1024) }' /proc/meminfo)
  fi
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit >> 20 < free)); then
    free=$((limit >> 20))
  fi
  echo "$free"
}

# Prints how many compilers to run at once: one to a core, as far as each can have the memory that Eigen's
# templates take. CMAKE_BUILD_PARALLEL_LEVEL overrides it.
parallel_jobs() {
  local mib_per_job=1500 cores jobs
  cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  jobs=$(($(free_memory_mib) / mib_per_job))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs < cores ? jobs : cores))}"
}
