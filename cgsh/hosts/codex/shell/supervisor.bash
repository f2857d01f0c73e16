# shellcheck shell=bash disable=SC2034,SC2154
# The bash-specific definitions that supervisor.sh uses.

__cgsh_start_time=${EPOCHREALTIME-} # since bash 5

# A `read` with a timeout is five times as slow, and before bash 5.2 it can lose a byte. Once the shell has exited, no
# timeout is needed. Linux can open both ends of a pipe, through which the exit is announced.
__cgsh_timeout_option=()
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 502)) || __cgsh_timeout_option=(-t 0.1)
if [[ -d /proc/self ]]; then exec 9<> <(:); else exec 9<>/dev/null; fi

# Append at most $1 bytes to __cgsh_buffer, and stop after a NUL. The other arguments are for `read`, as is the status.
__cgsh_read() {
    local size=$1 block=''
    shift
    IFS= read -r -d '' -n "$size" "$@" block || {
        set -- "$?"
        __cgsh_buffer+=$block
        return "$1"
    }
    __cgsh_buffer+=$block
    ((${#block} == size)) || __cgsh_has_nul=1
}

# Read what arrives within the timeout. Fail at EOF.
__cgsh_read_block() {
    __cgsh_read 8192 "${__cgsh_timeout_option[@]}" || (($? > 128))
}

# Wait for the first byte, then read until the trailer arrives, the timeout expires or the output is not short.
__cgsh_read_short_output() {
    LC_ALL=C
    unset TMOUT
    __cgsh_read 1 || return
    local options=("${__cgsh_timeout_option[@]}")
    if read -r -t 0.01 -u 9; then
        options=()
    elif ((${#options[@]} == 0)); then
        return
    fi
    while [[ -z $__cgsh_has_nul ]] && ((${#__cgsh_buffer} < 16384)) && __cgsh_is_short; do
        __cgsh_read 1024 "${options[@]}" || return
    done
}

# Remove the trailer from __cgsh_buffer, and fail if it has none.
__cgsh_remove_trailer() {
    local size=$((${#__cgsh_buffer} - ${#__cgsh_marker} - 3))
    [[ -n $__cgsh_has_nul && $size -ge 0 && ${__cgsh_buffer:size} == "$__cgsh_marker"[0-9][0-9][0-9] ]] || return 1
    __cgsh_buffer=${__cgsh_buffer:0:size} __cgsh_has_nul=''
}
