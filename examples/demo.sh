#!/bin/sh
# Gate a real push in a scratch repository. It needs Python 3.11 or newer, and git.
# Everything is made in one temporary folder, which is removed at the end.
#   PYTHON     the interpreter to install with (default: python3)
#   GIT_RANEX  an installed git-ranex, to skip the installation
set -eu

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

if [ -z "${GIT_RANEX:-}" ]; then
	echo "Installing git-ranex in a temporary environment"
	"${PYTHON:-python3}" -m venv "$scratch/venv"
	"$scratch/venv/bin/python" -m pip install -q --no-cache-dir --disable-pip-version-check "$checkout"
	GIT_RANEX=$scratch/venv/bin/git-ranex
fi
program=$(command -v "$GIT_RANEX") || { echo "demo: cannot find $GIT_RANEX" >&2; exit 1; }
PATH=$(CDPATH='' cd -- "$(dirname -- "$program")" && pwd):$PATH

# Your own settings, keys and repositories stay out of it.
unset $(git rev-parse --local-env-vars) RANEX_KEY GIT_CONFIG_GLOBAL GIT_TEMPLATE_DIR
export HOME="$scratch/home" XDG_CONFIG_HOME="$scratch/config" XDG_CACHE_HOME="$scratch/cache"
export GIT_CONFIG_NOSYSTEM=1
mkdir "$HOME"
cd "$scratch"
git config --global user.name Demo
git config --global user.email demo@example.com
git init -q --bare -b main origin.git
git init -q -b main project
cd project
git remote add origin ../origin.git

# step CODE TEXT COMMAND: the command must exit with CODE, and print TEXT.
step() {
	printf '\n$ %s\n' "$3"
	code=0
	printed=$(sh -c "$3" 2>&1 </dev/null) || code=$?
	[ -z "$printed" ] || printf '%s\n' "$printed"
	case $printed in *"$2"*) [ "$code" != "$1" ] || return 0 ;; esac
	echo "demo: expected exit $1 and \"$2\"; the exit was $code" >&2
	exit 1
}

echo 'echo hello' >greet.sh
echo 'test "$(sh greet.sh)" = hello' >test.sh
git add .
git commit -qm "Greet"

step 0 policy "git ranex init --command 'sh test.sh'"
step 0 "" "git add .ranex && git commit -qm 'Add the gate'"
step 1 absent "git push origin main"
step 0 PASS "git ranex run"
step 0 PASS "git push origin main"
landed=$(git rev-parse HEAD)
step 0 "" "echo '# An edit' >>greet.sh && git commit -qam 'Edit the greeting'"
step 1 stale "git push origin main"
[ "$(git -C ../origin.git rev-parse main)" = "$landed" ]

printf '\nThe unchecked tree was blocked, the checked one landed, and one edit made its proof stale.\n'
