#!/bin/sh
# Selects a Python and builds cgsh's virtual environment, for install.sh and the Claude Code plugin.
#
#   bootstrap.sh find                   print the path of the best Python that is installed
#   bootstrap.sh download               print the path of the preferred Python, which uv downloads if necessary
#   bootstrap.sh install SOURCE VENV    install the project in SOURCE into the environment VENV
#
# The preferred version is the one in .python-version: every dependency has a wheel for it. PYTHON overrides the choice.
set -eu

read -r preferred_version <"${0%/*}/.python-version"
preferred_minor=${preferred_version#*.}
uv_advice="install uv (https://docs.astral.sh/uv/), then run: uv python install $preferred_version"

report() {
    echo "$1" >&2
}

fail() {
    report "cgsh cannot be installed: $1"
    exit 1
}

has_program() {
    command -v "$1" >/dev/null 2>&1
}

# Print the path of the interpreter $1 if its minor version compares to the preferred one by the operator $2.
# A version manager's shim selects by directory, so the path comes from the interpreter itself.
probe_python() {
    has_program "$1" && "$1" -I -S -c "import sys
if not (sys.version_info[:2] $2 (3, $preferred_minor)): sys.exit(1)
print(sys.executable)" </dev/null 2>/dev/null
}

find_preferred_with_uv() {
    has_program uv && uv python find --system --no-project "$preferred_version" </dev/null 2>/dev/null
}

find_python() {
    for name in "python$preferred_version" python3 python; do
        probe_python "$name" "==" && return
    done
    find_preferred_with_uv && return
    for increment in 1 2 3 4 5 6 7 8 9; do
        probe_python "python3.$((preferred_minor + increment))" ">" && return
    done
    probe_python python3 ">" || probe_python python ">"
}

download_python() {
    has_program uv || return 1
    report "Downloading Python $preferred_version with uv"
    uv python install --no-bin "$preferred_version" </dev/null >&2 && find_preferred_with_uv
}

select_python() {
    if [ -n "${PYTHON:-}" ]; then
        probe_python "$PYTHON" ">=" ||
            fail "PYTHON=$PYTHON is not Python $preferred_version or newer. Unset PYTHON, or set it to such a Python."
    else
        find_python || download_python ||
            fail "no Python $preferred_version or newer is on PATH. To get one, $uv_advice"
    fi
}

get_version() {
    "$1" -I -S -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null
}

run_pip() {
    "$venv/bin/python" -I -m pip install --disable-pip-version-check --no-input --upgrade "$@" >"$log" 2>&1
}

create_environment() {
    "$1" -I -m venv --clear "$venv" >"$log" 2>&1 && return
    has_program uv && uv venv --clear --seed --python "$1" "$venv" >"$log" 2>&1 && return
    error_message="Python $version cannot create a virtual environment."
    error_message="$error_message On Debian or Ubuntu, run: sudo apt install python$version-venv"
    return 1
}

# Install the project, from wheels if every dependency has one. Set error_message on failure.
install_project() {
    error_message="pip failed, as shown above. Check the network and \`pip config list\`, then try again."
    run_pip --only-binary :all: "$source_directory" && return
    # pip indents the errors of its build step. One that is not indented names a dependency without a wheel.
    dependency=$(sed -n 's/^ERROR: No matching distribution found for \([A-Za-z0-9_.-]*\).*/\1/p' "$log")
    [ -n "$dependency" ] || return 1
    error_message="$dependency has no wheel for Python $version, and compiling it needs a C compiler and Python's headers."
    error_message="$error_message On Debian or Ubuntu, run: sudo apt install build-essential python$version-dev"
    error_message="$error_message
Or, to need no compiler, $uv_advice"
    has_program "${CC:-cc}" || has_program gcc || return 1
    report "Compiling $dependency, which has no wheel for Python $version. This takes about a minute."
    run_pip "$source_directory"
}

build_environment() {
    version=$(get_version "$1")
    report "Installing into $venv with Python $version"
    create_environment "$1" && install_project && "$venv/bin/python" -I -m cgsh --version >"$log" 2>&1
}

# Hooks that cgsh 0.2.0 installed name lib/python3.N of the previous environment, and are in files that we cannot list.
link_previous_libraries() {
    for library in "$backup"/lib/python3.*; do
        if [ -e "$library" ] && [ ! -e "$venv/lib/${library##*/}" ]; then
            ln -s "python$version" "$venv/lib/${library##*/}"
        fi
    done
}

restore_backup() {
    if [ -d "$backup" ]; then
        rm -rf "$venv"
        mv "$backup" "$venv"
    fi
}

abort_installation() {
    tail -n 10 "$log" >&2
    rm -rf "$venv"
    fail "$error_message"
}

# The new environment is built at its final path, which its scripts embed. The previous one is restored on failure.
install_environment() {
    backup=$venv.previous
    python=$(select_python)
    restore_backup # from a run that was killed
    log=$(mktemp)
    trap 'restore_backup; rm -f "$log"' EXIT
    trap 'exit 130' HUP INT TERM
    case $python in
    "$venv"/*) python=$("$python" -I -S -c 'import os, sys; print(os.path.realpath(sys.executable))') ;;
    esac
    [ ! -d "$venv" ] || mv "$venv" "$backup"

    if ! build_environment "$python"; then
        if [ -n "${PYTHON:-}" ] || [ "$version" = "$preferred_version" ]; then
            abort_installation
        fi
        python=$(download_python) || abort_installation
        build_environment "$python" || abort_installation
    fi
    link_previous_libraries
    [ ! -d "$backup" ] || mv "$backup" "$backup.$$" # so that an interrupted removal is never restored
    rm -rf "$backup.$$"
}

case ${1:-} in
find) find_python ;;
download) download_python ;;
install)
    source_directory=$2 venv=$3
    install_environment
    ;;
*) fail "usage: bootstrap.sh find | download | install SOURCE VENV" ;;
esac
