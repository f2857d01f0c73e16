#!/bin/sh
# Usage: if_long.sh COMMAND [ARGUMENT...]
# Pipes a hook's JSON payload from stdin to COMMAND, unless it has too few line endings (as \n or \r) to be filtered.
# A shell is slow with large text, so only a prefix is inspected. Unlike head, dd reads no more than it prints.

may_be_long() {
    line_ending_count=0
    [ "${#prefix}" -gt 32768 ] && return 0 # half of dd's 64 KB, since a pipe may return short blocks
    case $prefix in *'"textResultForLlm":"Output too large'*) return 0 ;; esac # Copilot CLI's preview of a saved output
    set -f
    # shellcheck disable=SC2141 # split on a literal backslash
    IFS=\\
    for field in $prefix; do
        case $field in [nr]*) line_ending_count=$((line_ending_count + 1)) ;; esac
        [ "$line_ending_count" -ge 49 ] && return 0
        case $field in *'"returnDisplay":'*) break ;; esac # Gemini CLI repeats the output after this key
    done
    return 1
}

# Succeed if the payload names a program whose failing run is recorded. Python must see that command's short run too.
has_recorded_program() {
    case ${XDG_STATE_HOME-} in /*) state_home=$XDG_STATE_HOME ;; *) state_home=${HOME-}/.local/state ;; esac
    for record in "$state_home"/cgsh/store/runs/*.*; do
        [ -f "$record" ] || continue
        record=${record##*/}
        case $prefix in *"${record#*.}"[\ \"\'\\\;\|\&\)]*) return 0 ;; esac
    done
    return 1
}

LC_ALL=C # the prefix may end inside a multibyte character
prefix=$(command -p dd bs=4096 count=16 2>/dev/null)
if has_recorded_program || may_be_long; then
    { printf %s "$prefix" && command -p cat; } | "$@"
fi
