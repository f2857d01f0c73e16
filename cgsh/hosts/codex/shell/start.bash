# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# The bash-specific definitions that start.sh uses.

# Replace this shell with the supervisor, or with a shell that starts as it would without cgsh.
# Return only for a login shell that is not supervised, since that shell has already run its profile.
__cgsh_restart_shell() {
    \builtin set -- "$BASH" -p "$__cgsh_directory/supervisor.bash" /usr/bin/env "SHLVL=$__cgsh_level"
    if ! __cgsh_may_filter || __cgsh_exports_options; then
        \builtin shopt -q login_shell || \exec /usr/bin/env "SHLVL=$__cgsh_level" "$0" -c "$__cgsh_script"
    elif ! \builtin shopt -q login_shell; then
        __CGSH_SCRIPT=$__cgsh_script \exec "$@" "$0" -c
    elif ((BASH_VERSINFO[0] > 3)) && \builtin type compgen >/dev/null 2>&1; then # bash 3.2 cannot source a pipe
        __cgsh_traps=$(\trap -p) # a process substitution would not list them
        \exec 253< <(__cgsh_print_state)
        __CGSH_SCRIPT=$__cgsh_script \exec "$@" BASH_ENV=/dev/fd/253 "$0" --noprofile -lc
    fi
}

# Succeed if the shell's options are exported. The supervisor's own options would then reach the command.
__cgsh_exports_options() {
    ((BASH_VERSINFO[0] > 4)) || return 1
    [[ ${SHELLOPTS@a}${BASHOPTS@a} == *x* ]]
}

# Print the code that gives a new shell the state that the profile has left in this one, and runs the user's BASH_ENV.
__cgsh_print_state() {
    \builtin local IFS=$' \t\n' __cgsh_name
    __cgsh_clean_up
    \builtin printf '%s\n' 'exec 253<&-; unset BASH_ENV; shopt -s extglob'
    for __cgsh_name in $(\builtin compgen -v); do
        case $__cgsh_name in
        BASH_ENV) \builtin declare -p BASH_ENV ;;
        BASH* | __cgsh_* | _ | DIRSTACK | EPOCH* | EUID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO) ;;
        PIPESTATUS | PPID | RANDOM | SECONDS | SHELLOPTS | SHLVL | SRANDOM | UID) ;;
        *) \builtin declare -p "$__cgsh_name" ;;
        esac
    done
    \builtin declare -f
    \builtin shopt -p
    \builtin alias -p
    \builtin set +o
    \builtin printf '%s\n' "$__cgsh_traps" "$__cgsh_source_user_file"
}

__cgsh_clean_up() {
    \builtin unset -f __cgsh_restore_variables __cgsh_is_first_shell __cgsh_may_filter __cgsh_restart_shell \
        __cgsh_exports_options __cgsh_print_state __cgsh_clean_up
    \builtin unset __cgsh_directory __cgsh_bash_env __cgsh_level __cgsh_script
}

# Code to evaluate outside any function, where the user's file can declare globals. bash expands BASH_ENV before use.
__cgsh_source_user_file='\builtin unset __cgsh_source_user_file
if [[ -n ${BASH_ENV-} ]]; then
\builtin eval "__cgsh_file=\"${BASH_ENV//\"/\\\"}\""
[[ ! -r $__cgsh_file ]] || \builtin source "$__cgsh_file"
\builtin unset __cgsh_file
fi'
