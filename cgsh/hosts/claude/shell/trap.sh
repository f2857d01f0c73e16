# shellcheck shell=bash disable=SC2034,SC2154
# The EXIT trap. It runs in the call's own shell, bash 3.2+ or zsh, whose state the command may have changed. So it
# uses only builtins, with `\builtin` to bypass the user's aliases and functions. Short output starts no process.
# scripts.py defines __cgsh_run_filter, __cgsh_timeout_seconds and the __cgsh_*_directory variables.

# Succeed if the output on descriptor 3 may be long. Where /dev/fd/3 cannot be opened for reading (macOS), check
# every output file of the session that is at least as new.
__cgsh_may_be_long() {
    [[ -s /dev/fd/3 ]] || return 1
    if [[ -z $__cgsh_tasks_directory ]]; then
        __cgsh_is_long /dev/fd/3
        return "$?" # in a trap, bash's bare `return` gives the command's status
    fi
    \builtin local __cgsh_file __cgsh_has_candidate=
    for __cgsh_file in "$__cgsh_tasks_directory"/*.output; do
        [[ -f $__cgsh_file && ! -L $__cgsh_file && ! $__cgsh_file -ot /dev/fd/3 ]] || continue
        __cgsh_is_long "$__cgsh_file" && return 0
        __cgsh_has_candidate=1
    done
    [[ -z $__cgsh_has_candidate ]]
}

# Succeed if the command names a program whose failing run is recorded. Python must see that command's short run too.
__cgsh_has_recorded_program() {
    \builtin local __cgsh_directory __cgsh_record
    for __cgsh_directory in "$__cgsh_records_directory" "${__cgsh_tmpdir:-/tmp}/$__cgsh_fallback_records_directory"; do
        [[ -d $__cgsh_directory ]] || continue
        for __cgsh_record in "$__cgsh_directory"/*.*; do
            [[ -f $__cgsh_record ]] || continue
            __cgsh_record=${__cgsh_record##*/}
            [[ $__cgsh_script == *"eval "*"${__cgsh_record#*.}"[^[:alnum:]_]* ]] && return 0
        done
    done
    return 1
}

# Filter a long output. $1 is the command's status, and descriptor 3 is the shell's stdout.
# That is the client's output file only if it still equals the descriptor saved at the start.
__cgsh_filter_output() {
    __cgsh_reset_options
    [[ /dev/fd/3 -ef /dev/fd/$__cgsh_stdout_fd ]] && { __cgsh_may_be_long || __cgsh_has_recorded_program; } || return 0
    # Waiting for EOF on a pipe, unlike waiting for a process, can time out. Without `exec`, zsh would wait for both.
    \builtin unset -f exec
    \exec < <(__cgsh_run_filter "$1" "$SECONDS" "$__cgsh_tmpdir" "$__cgsh_script" \
        "$__cgsh_start_directory" "$__cgsh_start_time") || return 0
    \builtin read -r -t "$__cgsh_timeout_seconds"
}

# Save the state that the command may change. Fail unless the client collects the output in a file.
__cgsh_save_state() {
    [[ -f /dev/fd/1 && ${CGSH-} != off && -z ${__cgsh_stdout_fd-} ]] && __cgsh_save_stdout || return 1
    __cgsh_tmpdir=${TMPDIR-} __cgsh_start_directory=${PWD-}
    \builtin export CGSH_HOOK=claude
}

__cgsh_script=${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}
# If the script has cgsh's last line (see env_file.py), that line sets the trap, so that no other hook replaces it.
if [[ $__cgsh_script == *__cgsh_last_step-* ]]; then
    __cgsh_last_step=$__cgsh_set_trap_code
else
    \builtin eval "$__cgsh_set_trap_code"
fi
