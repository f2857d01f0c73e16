# The zsh-specific definitions that start.sh uses. zsh reads this file before any of the user's.

# Replace this shell with the supervisor. Return if the call is not supervised.
__cgsh_restart_shell() {
    __cgsh_may_filter || return 0
    local flags=-c
    [[ -o login ]] && flags=-lc
    export __CGSH_SCRIPT=$__cgsh_script
    exec "$ZSH_ARGZERO" -f "$__cgsh_directory/supervisor.zsh" /usr/bin/env "SHLVL=$__cgsh_level" "$ZSH_ARGZERO" "$flags"
}

__cgsh_clean_up() {
    unset -f __cgsh_restore_variables __cgsh_is_first_shell __cgsh_may_filter __cgsh_restart_shell __cgsh_clean_up
    unset __cgsh_directory __cgsh_bash_env __cgsh_level __cgsh_script
}

# Code to evaluate outside any function, where the user's file can declare globals.
__cgsh_source_user_file='unset __cgsh_source_user_file
[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"'
