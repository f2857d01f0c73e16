#!/bin/sh
# Run the hook $1 from cgsh/hosts/claude/plugin/ with the Python that bootstrap.sh selects. Never fail, and never wait.
# ../source links to the repository's own files, which the client copies along with the plugin.

# Leave the project's directory and drop its PYTHON variable, so that the project cannot select the Python.
cd "$CLAUDE_PLUGIN_ROOT/source" || exit 0
unset PYTHON
if python=$(/bin/sh ./bootstrap.sh find); then
    hook_code="import sys; sys.path.append(sys.argv[1]); from cgsh.hosts.claude.plugin.$1 import main; main()"
    "$python" -I -S -B -Xutf8 -c "$hook_code" "$PWD" 2>/dev/null
elif [ "$1" = start ]; then
    read -r version <.python-version
    if command -v uv >/dev/null; then
        /bin/sh ./bootstrap.sh download </dev/null >/dev/null 2>&1 &
        advice="It is downloading one for later sessions. If this message returns, run"
    else
        advice="To get one, install uv (https://docs.astral.sh/uv/), then run"
    fi
    problem="cgsh filters nothing, because its plugin found no Python $version or newer."
    echo "{\"systemMessage\": \"$problem $advice: uv python install $version\"}"
fi
exit 0
