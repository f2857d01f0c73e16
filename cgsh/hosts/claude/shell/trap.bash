# shellcheck shell=bash disable=SC2034,SC2154
# The bash-specific definitions that trap.sh uses.

__cgsh_start_time=${EPOCHREALTIME-} # since bash 5

__cgsh_reset_options() {
    \builtin set +euvx +o posix
    \builtin trap - DEBUG ERR RETURN
}

# Duplicate stdout. bash 3.2 cannot allocate a free descriptor; 253 is below macOS's limit, and avoids the usual 3-9
# and 200. With `command exec`, bash 3.2 would end the call's script here.
__cgsh_save_stdout() {
    \exec 253>&1 && __cgsh_stdout_fd=253
}

# Succeed if the file $1 has 50 lines, or a line so long that Python reads it faster.
# Splitting at CR makes a lone CR count as a line ending.
__cgsh_is_long() {
    \builtin local LC_ALL=C TMOUT='' __cgsh_line_count=0 __cgsh_fields
    while IFS=$'\r' \builtin read -r -n 160000 -a __cgsh_fields || ((${#__cgsh_fields[@]})); do
        ((__cgsh_line_count += ${#__cgsh_fields[@]} ? ${#__cgsh_fields[@]} : 1))
        ((__cgsh_line_count < 50 && ${#__cgsh_fields[0]} < 160000)) || return 0
    done <"$1"
    return 1
}

# Succeed if an EXIT trap may be set. Reading the trap needs a subshell, which this test avoids: printing a trap to a
# closed stdout fails. bash 3.2 reports no such failure, so there any earlier line from another hook counts as a trap.
__cgsh_may_have_trap() {
    if ((BASH_VERSINFO[0] > 3)); then
        ! \builtin trap -p EXIT >&-
    else
        [[ -n ${BASH_ENV-} || ${BASH_LINENO[${#BASH_LINENO[@]} - 1]} -gt 0 ]]
    fi
}

# Filter the output, then return the command's status $1 for the rest of the trap.
__cgsh_handle_exit() {
    __cgsh_filter_output "$1" 3>&1 >/dev/null || :
    return "$1"
}

# Set the EXIT trap. Another hook's trap runs after cgsh's, since that trap may call `exit`.
__cgsh_set_trap() {
    __cgsh_save_state || return 0
    \builtin set --
    __cgsh_may_have_trap && \builtin eval "\\builtin set -- $(\builtin trap -p EXIT)"
    # shellcheck disable=SC2064 # the other trap's text must be expanded now
    \builtin trap '{ __cgsh_handle_exit "$?"; } 2>/dev/null && :'"${3:+$'\n'$3}" EXIT
}

__cgsh_set_trap_code=__cgsh_set_trap
