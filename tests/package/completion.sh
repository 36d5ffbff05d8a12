#!/usr/bin/env bash
# Asks each shell that is installed what it would complete, and looks in the man page for all that --help lists.
#
# Usage: completion.sh LIMBER FOLDER_OF_THE_GENERATED_FILES
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/package/checks.sh
limber=$1
folder=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir sample_folder
touch sample.png

offers_of_bash() {
  local COMP_WORDS COMP_CWORD COMPREPLY
  read -ra COMP_WORDS <<<"$1"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  # shellcheck source=/dev/null
  source "$folder/limber.bash"
  set +e
  _limber limber "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
  printf '%s\n' "${COMPREPLY[@]}"
}

offers_of_fish() {
  HOME=$scratch/sample_folder fish -c "source '$folder/limber.fish'; complete -C '$1'" | cut -f1
}

# zsh completes only at a terminal. The first tab leaves the one match in the line, which ^T then prints.
offers_of_zsh() {
  # shellcheck disable=SC2016
  zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; bindkey -e"
    zpty -w shell "show() { print -r -- \${\${=BUFFER}[-1]} >offer; exit; }; zle -N show; bindkey ^T show; print rea\"\"dy"
    zpty -r shell line "*ready*"
    zpty -wn shell "$2"$'\''\t\C-t'\''
    while zpty -r shell line; do :; done; cat offer' - "$folder" "$1"
}

for shell in bash fish zsh; do
  command -v $shell >/dev/null || continue
  while IFS='|' read -r typed expected; do
    offers=$("offers_of_$shell" "$typed" </dev/null)
    [[ ${offers%/} == "$expected" ]] || fail "$shell completes '$typed' with '$offers', not '$expected'."
  done <<'END'
limber tra|track
limber --ver|--version
limber track --pixel|--pixel-size
limber track --object cl|cloth
limber segment --force fl|flow
limber track --out sam|sample_folder
limber track --mask sample.|sample.png
limber info sample.|sample.png
END
  echo "$shell completes."
done

commands=$("$limber" --help | awk 'tolower($0) ~ /^subcommands/ { on = 1 } on && /^  [a-z]/ { print $1 }')
[[ $commands == *track* ]] || fail "--help lists no commands."
page=$(sed 's/\\&//g; s/\\-/-/g' "$folder/limber.1")
for command in $commands; do
  section=$(awk -v command="$command" '/^\.S[SH]/ { on = $3 == command } on' <<<"$page")
  offers=$(offers_of_bash "limber $command -")
  for flag in $("$limber" "$command" --help | grep -oE '^ {2,10}(-h, *)?--[a-z-]+' | grep -oE -- '--.*'); do
    [[ $section == *"$flag\\fR"* ]] || fail "The man page lacks $command $flag."
    grep -qx -- "$flag" <<<"$offers" || fail "The completion lacks $command $flag."
  done
done
