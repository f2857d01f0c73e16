#!/bin/sh
# Installs cgsh into an environment of its own and links its two commands into ~/.local/bin.
# Run it again to upgrade. PYTHON selects the interpreter. No agent's settings are changed.
set -eu
cd "$(dirname "$0")"

venv=${XDG_DATA_HOME:-$HOME/.local/share}/cgsh/venv
bin=$HOME/.local/bin

for name in cg-run cgsh; do
    if [ -e "$bin/$name" ] && [ ! -L "$bin/$name" ]; then
        echo "install.sh: $bin/$name belongs to another installation. Remove it, then run ./install.sh again." >&2
        exit 1
    fi
done

sh ./bootstrap.sh install "$PWD" "$venv"

"$venv/bin/python" -I -c '
import sys
from cgsh.run.launcher import install_direct_launcher
for script in sys.argv[1:]:
    install_direct_launcher(script)' "$venv/bin/cg-run" "$venv/bin/cgsh"

mkdir -p "$bin"
ln -sf "$venv/bin/cg-run" "$venv/bin/cgsh" "$bin/"
echo "Linked cg-run and cgsh into $bin"
case ":$PATH:" in
*":$bin:"* | *":$bin/:"*) ;;
*) echo "$bin is not on your PATH. Add this to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
esac

# The demonstration has a state directory of its own, so that it does not count in `cgsh stats`.
state_directory=$(mktemp -d)
trap 'rm -rf "$state_directory"' EXIT
set -- grep -rn 'import ' cgsh --include='*.py'
before=$("$@" | wc -c)
after=$(CGSH='' CGSH_HOOK='' XDG_STATE_HOME=$state_directory "$bin/cg-run" --force "$@" | wc -c)
echo "cg-run $*: $((before)) bytes before, $((after)) bytes after"
