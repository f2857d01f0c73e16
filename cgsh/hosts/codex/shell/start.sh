# shellcheck shell=bash disable=SC2034,SC2154
# The start-up file, which Codex's environment makes each bash or zsh read. It restores the user's own values of the
# variables that cgsh sets, and replaces a call's first shell with supervisor.sh, which starts that shell again.
# start_up_files.py defines __cgsh_directory and __cgsh_bash_env, and start.bash or start.zsh the other functions.

# Set __cgsh_level to the user's SHLVL, and restore BASH_ENV and ZDOTDIR unless a profile has changed them.
__cgsh_restore_variables() {
    \builtin local __cgsh_file=$__cgsh_directory/sessions/${CODEX_SESSION_ID-}.sh
    \builtin local __cgsh_user_BASH_ENV='' __cgsh_user_ZDOTDIR='' __cgsh_user_SHLVL=''
    [[ -r $__cgsh_file ]] || __cgsh_file=$__cgsh_directory/variables.sh
    # shellcheck disable=SC1090
    [[ ! -r $__cgsh_file ]] || \builtin source "$__cgsh_file"
    if [[ ${BASH_ENV-} == "$__cgsh_bash_env" ]]; then
        BASH_ENV=$__cgsh_user_BASH_ENV
        [[ -n $BASH_ENV ]] || \builtin unset BASH_ENV
    fi
    if [[ ${ZDOTDIR-} == "$__cgsh_directory" ]]; then
        ZDOTDIR=$__cgsh_user_ZDOTDIR
        [[ -n $ZDOTDIR ]] || \builtin unset ZDOTDIR
    fi
    __cgsh_level=${__cgsh_user_SHLVL:-0}
}

# Succeed if Codex itself started this shell, and not a profile or a command that runs under another kind of shell.
# Codex's child is the sandbox's second process, or leads a process group whose parent is not part of the call.
__cgsh_is_first_shell() {
    [[ -n ${CODEX_TOOL_CALL_ID-} && -n $__cgsh_script && $- != *[ixv]* ]] || return 1
    ((PPID > 1)) || return 0
    \builtin kill -0 -- "-$$" || return 1
    \builtin local __cgsh_variable
    while IFS= \builtin read -r -d '' __cgsh_variable; do
        [[ $__cgsh_variable != "CODEX_TOOL_CALL_ID=$CODEX_TOOL_CALL_ID" ]] || return 1
    done <"/proc/$PPID/environ" || :
}

# Succeed if the output of this call may be filtered. The script must fit in an environment variable.
__cgsh_may_filter() {
    \builtin local LC_ALL=C
    [[ ${CGSH-} != off && -p /dev/fd/1 && -p /dev/fd/2 && ${#__cgsh_script} -lt 130000 ]]
}

__cgsh_script=${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}
__cgsh_restore_variables
if __cgsh_is_first_shell 2>/dev/null; then
    __cgsh_restart_shell
    SHLVL=$((__cgsh_level + 1))
fi
__cgsh_clean_up
\builtin eval "$__cgsh_source_user_file"
