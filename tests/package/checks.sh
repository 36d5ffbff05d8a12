# shellcheck shell=bash
# What the tests of the installed package and scripts/package share. They source it from the root of the repository.

fail() {
  echo "$*" >&2
  exit 1
}

# Copies the consumer's project to a folder, and keeps the times of its files.
copy_consumer() {
  mkdir -p "$1"
  cp -p tests/package/consumer/* examples/fit_cloud.cpp examples/own_*.cpp "$1"
}

# Prints the positions that a program of limber's finds, as the consumer prints them.
# Usage: positions_by LIMBER RECORDING OBJECT RESULT_FOLDER
positions_by() {
  "$1" track "$2" --mask "$2/mask.png" --object "$3" --out "$4" --overwrite
  awk -F, 'NR > 1 && $1 > 0 { print $7 "," $8 "," $9 }' "$4/points.csv"
}

# Usage: require_same WHAT EXPECTED_FILE <POSITIONS
require_same() {
  [[ -s $2 ]] || fail "The command line gave no positions."
  cmp - "$2" || fail "$1 does not give the positions of the command line."
  echo "$1 gives the $(wc -l <"$2") positions of the command line."
}

# Builds and runs a consumer that wants only the trackers, where none of the other packages can be found.
# Usage: check_trackers_alone SOURCE_FOLDER BUILD_FOLDER [-DOPTION=VALUE...]
check_trackers_alone() {
  local absent=(PkgConfig PCL BZip2 CLI11 JPEG PNG TIFF X11 nlohmann_json pugixml realsense2 tomlplusplus yaml-cpp)
  absent=("${absent[@]/#/-DCMAKE_DISABLE_FIND_PACKAGE_}")
  cmake -S "$1" -B "$2" --no-warn-unused-cli -DTRACKERS_ALONE=ON "${absent[@]/%/=ON}" "${@:3}"
  cmake --build "$2"
  "$2/fit_cloud"
  ldd "$2/fit_cloud" >"$2/libraries.txt"
  grep -q opencv_core "$2/libraries.txt" || fail "ldd does not list the libraries."
  if grep -Ei 'lib(pcl|vtk|opencv_videoio|opencv_imgcodecs|avcodec|openni|realsense)' "$2/libraries.txt"; then
    fail "The trackers alone link those."
  fi
}
