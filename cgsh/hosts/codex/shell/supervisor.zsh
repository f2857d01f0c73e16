# The zsh-specific definitions that supervisor.sh uses. A zsh string can hold a NUL, so __cgsh_has_nul stays empty.

__cgsh_start_time=${(%):-"%D{%s.%6.}"}
unsetopt bg_nice multibyte
exec 9>/dev/null # the announcement of the exit is not needed

# Read what arrives within the timeout. Fail at EOF.
__cgsh_read_block() {
    local block
    sysread -s 65536 -t "${1:-0.1}" block
    (($? == 5)) && return 1
    __cgsh_buffer+=$block
}

# Wait for the first byte, then read until the trailer arrives, the timeout expires or the output is clearly not short.
__cgsh_read_short_output() {
    LC_ALL=C
    zmodload zsh/system && sysread __cgsh_buffer || return
    typeset -gF SECONDS=0
    while [[ $__cgsh_buffer != *$'\0'* ]] && ((SECONDS < 0.1 && $#__cgsh_buffer < 8192)); do
        __cgsh_read_block $((0.101 - SECONDS)) || return
    done
}

# Remove the trailer from __cgsh_buffer, and fail if it has none.
__cgsh_remove_trailer() {
    local pattern=$__cgsh_marker$'[0-9][0-9][0-9]\0'
    [[ $__cgsh_buffer == *$~pattern* ]] || return 1
    __cgsh_buffer=${__cgsh_buffer/$~pattern}
}
