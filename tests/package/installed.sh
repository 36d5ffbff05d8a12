#!/usr/bin/env bash
# Installs a build, moves the installation, and uses it from another project. That project's build is kept, so
# a second run compiles only what has changed.
#
# Usage: installed.sh BUILD_FOLDER WORK_FOLDER HEADERS [-DOPTION=VALUE...]
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/package/checks.sh

work=$2
prefix=$work/prefix
options=("${@:4}" -Dlimber_ROOT="$prefix")

rm -rf "$work/before_move" "$prefix"
cmake --install "$1" --prefix "$work/before_move" >/dev/null
mv "$work/before_move" "$prefix"
copy_consumer "$work/source"

diff <(tr , '\n' <<<"$3" | cut -d: -f2 | sort) <(find "$prefix/include" -type f -printf '%P\n' | sort) ||
  fail "The installed headers are not those of the components."
cmake -S "$work/source" -B "$work/whole" -DHEADERS="${3//,/;}" "${options[@]}"
cmake --build "$work/whole" --parallel 2

"$prefix/bin/limber" demo --out "$work/demo" --frames 10 --overwrite
recording=$work/demo/recording
positions_by "$prefix/bin/limber" "$recording" rope "$work/result" >"$work/expected.txt"
"$work/whole/track" "$recording" "$recording/mask.png" rope | require_same "The installed package" "$work/expected.txt"

for part in cue energy motion_model; do
  [[ $("$work/whole/own_$part" "$recording" "$recording/mask.png" | grep -c '^tracked ') == 9 ]] ||
    fail "examples/own_$part.cpp does not track every frame."
done

check_trackers_alone "$work/source" "$work/alone" "${options[@]}" -DALSO=

# Usage: require_refusal MESSAGE COMMAND...
require_refusal() {
  local output
  output=$("${@:2}" 2>&1) && fail "This should have failed: ${*:2}"
  [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || fail "'$1' is not in: $output"
}
require_refusal "no component 'tracker'. It has" cmake "$work/alone" -DALSO=tracker
require_refusal "limber::mesh_io needs pugixml::pugixml" cmake "$work/alone" -DALSO=mesh_io
require_refusal "Eigen aligns" bash -c "cmake -S '$work/source' -B '$work/wide' -DTRACKERS_ALONE=ON \"\$@\" \
  -DCMAKE_CXX_FLAGS=-DEIGEN_MAX_ALIGN_BYTES=128 && cmake --build '$work/wide'" - "${options[@]}"
