# shellcheck shell=bash
# Succeed if the file $1 contains the text $2. Each call checks the client's settings this way, since a session's
# scripts outlive an uninstall. Each shell reads the file by the method that is fast and starts no process there.
__cgsh_holds() {
    \builtin local __cgsh_text=
    [[ -f $1 ]] || return 1
    if [[ -n ${ZSH_VERSION-} ]]; then __cgsh_text=$(<"$1"); else \builtin read -r -d '' __cgsh_text <"$1"; fi
    [[ $__cgsh_text == *"$2"* ]]
}
