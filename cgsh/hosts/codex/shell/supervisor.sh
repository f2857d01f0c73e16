# shellcheck shell=bash disable=SC2154
# Usage: __CGSH_SCRIPT=SCRIPT supervisor SHELL_ARGUMENT...
# Runs `SHELL_ARGUMENT... SCRIPT`, prints its output and exits with its status. Output that is short and complete is
# printed at once, and any other goes to relay.py. SCRIPT is not an argument, because `pgrep -f` would match it.
#
# A background job may keep the pipe open, so a trailer in the output marks the shell's exit: __cgsh_marker, the status
# as three digits, and a NUL.
# start_up_files.py defines __cgsh_run_relay, and supervisor.bash or supervisor.zsh the functions that read stdin.

# Print __cgsh_buffer. bash cannot store a NUL, so it sets __cgsh_has_nul if one follows.
__cgsh_print_buffer() {
    printf %s "$__cgsh_buffer"
    [[ -z $__cgsh_has_nul ]] || printf '\0'
}

# Succeed if the output in __cgsh_buffer has fewer than 50 lines. It has 50 if any byte follows the 49th line ending.
# A CRLF counts twice, which leaves the decision to Python.
__cgsh_is_short() {
    local pattern=$'^([^\r\n]*[\r\n]){49}[^\036]'
    [[ ! $__cgsh_buffer =~ $pattern ]]
}

# Copy the output up to the trailer without Python. While output arrives, its last bytes may be part of the trailer.
__cgsh_copy_output() {
    local kept_size=-1 size
    until __cgsh_remove_trailer; do
        size=${#__cgsh_buffer}
        if [[ -n $__cgsh_has_nul ]] || ((size == kept_size)); then
            __cgsh_print_buffer
            __cgsh_buffer='' __cgsh_has_nul=''
        elif ((size > 64)); then
            printf %s "${__cgsh_buffer:0:$((size - 64))}"
            __cgsh_buffer=${__cgsh_buffer:$((size - 64))}
        fi
        kept_size=${#__cgsh_buffer}
        __cgsh_read_block || break
    done
    __cgsh_print_buffer
}

# Pass on the output from stdin.
__cgsh_forward_output() {
    trap '' HUP INT QUIT TERM
    export __CGSH_SCRIPT=$__cgsh_script
    __cgsh_buffer='' __cgsh_has_nul=''
    __cgsh_read_short_output
    if __cgsh_is_short && __cgsh_remove_trailer; then
        __cgsh_print_buffer
    else
        exec 3<&0
        __cgsh_print_buffer | __cgsh_run_relay "$__cgsh_marker" "$$" "$__cgsh_start_time" "$SECONDS" || __cgsh_copy_output
    fi
    command -p cat <&0 & # what background jobs print later
}

# Run the shell "$@", then announce its exit on descriptor 9 and write the trailer.
# A signal to the call's process group ends only the shell.
__cgsh_run_shell() {
    trap : HUP INT QUIT TERM
    "$@" "$__cgsh_script" 2>&1 9>&-
    __cgsh_status=$?
    echo >&9
    printf '%s%03d\0' "$__cgsh_marker" "$__cgsh_status"
    exit "$__cgsh_status"
}

__cgsh_script=$__CGSH_SCRIPT __cgsh_marker=$'\036'cgsh-$RANDOM$RANDOM$RANDOM:
unset __CGSH_SCRIPT
set -o pipefail
trap : HUP INT QUIT TERM
exec 2>/dev/null
(__cgsh_run_shell "$@") | (__cgsh_forward_output)
