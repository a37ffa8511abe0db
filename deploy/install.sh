#!/bin/sh
# Install the project and one requirements file into .venv, from wheels only.
# Usage: [PYTHON=INTERPRETER] deploy/install.sh REQUIREMENTS_FILE
set -eu
cd "$(dirname "$0")/.."
version=$(cat .python-version)

has_required_version() {
    [ "$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)" = "$version" ]
}

find_interpreter() {
    if [ -n "${PYTHON:-}" ]; then
        set -- "$PYTHON"
    else
        set -- "python$version" python3 python "$(uv python find --system "$version" 2>/dev/null)"
    fi
    for candidate; do
        has_required_version "$candidate" && echo "$candidate" && return
    done
    echo "risklab needs Python $version: get it from https://www.python.org/downloads/ or with" \
        "'uv python install $version', or name it with 'make PYTHON=/path/to/python$version'." >&2
    return 1
}

restore_previous_venv() {
    rm -rf .venv
    [ ! -e "$backup_directory/.venv" ] || mv "$backup_directory/.venv" .venv
    rmdir "$backup_directory"
}

# A usable .venv is updated in place: pip downloads every wheel before it changes anything.
backup_directory=
if ! { has_required_version .venv/bin/python && .venv/bin/python -c 'import pip' 2>/dev/null; }; then
    interpreter=$(find_interpreter)
    # An activated .venv is about to move, so use the interpreter that it was made from.
    interpreter=$("$interpreter" -c 'import os, sys; print(os.path.realpath(sys.executable))')
    backup_directory=$(mktemp -d .venv-backup.XXXXXX)
    [ ! -e .venv ] || mv .venv "$backup_directory/.venv"
    trap restore_previous_venv EXIT
    trap 'exit 1' HUP INT TERM
    "$interpreter" -m venv .venv
fi

.venv/bin/python -m pip install --only-binary :all: -r "$1"
.venv/bin/python -m pip install --only-binary :all: --no-deps -e .

trap - EXIT
[ -z "$backup_directory" ] || rm -rf "$backup_directory"
