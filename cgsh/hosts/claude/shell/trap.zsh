# The zsh-specific definitions that trap.sh uses.

__cgsh_start_time=${(%):-"%D{%s.%6.}"}

__cgsh_reset_options() {
    \builtin unsetopt local_options err_exit err_return xtrace verbose ksh_arrays no_match no_glob no_unset
}

__cgsh_save_stdout() {
    exec {__cgsh_stdout_fd}>&1
}

# Succeed if the file $1 has 50 lines, or so many bytes that Python reads them faster.
# zsh's `read` is not used, since it reads one byte at a time.
__cgsh_is_long() {
    \builtin emulate -L zsh -o no_multibyte
    \builtin local large_files text
    large_files=("$1"(N-L+160000))
    (($#large_files)) && return 0
    text=${"$(<$1)"%$'\r'}
    ((${#${(@ps:\n:)text}} + ${#${(@ps:\r:)text}} - ${#${(@ps:\r\n:)text}} >= 50))
}

# Filter the output, unless only a subshell is exiting.
__cgsh_run_exit_hook() {
    {
        __cgsh_status=$? && ((ZSH_SUBSHELL)) || __cgsh_filter_output "$__cgsh_status" 3>&1 >/dev/null
    } 2>/dev/null || :
}

# zsh lists and sets the shell's EXIT trap only outside functions and subshells. So this code is kept in strings
# for `eval`, and lists the traps to a temporary file. If another hook has set the trap, cgsh adds an exit hook.
# That is only the fallback, since zsh skips exit hooks when `set -e` ends the shell.
__cgsh_trap_code='{ __cgsh_filter_output "$?" 3>&1 >/dev/null; } 2>/dev/null || :'
__cgsh_no_trap_test='for __cgsh_trap_list_file in =(<<<"")
do \builtin trap >|$__cgsh_trap_list_file; ! __cgsh_holds $__cgsh_trap_list_file EXIT
done'
__cgsh_set_trap_code='__cgsh_save_state && if \builtin eval "$__cgsh_no_trap_test"
then \builtin trap "$__cgsh_trap_code" EXIT
else zshexit_functions+=(__cgsh_run_exit_hook)
fi'
