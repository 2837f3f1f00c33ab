#!/bin/sh
# Written by `git ranex install`. Remove it with `git ranex uninstall`.
name=@NAME@
program=@PROGRAM@
earlier=${0%/*}/../hooks.chained/$name

# Another hook was a link to the one that this file replaced.
if [ -L "$0" ] && [ -x "${earlier%/*}/${0##*/}" ]; then
	case $0 in */hooks.chained/*) exec "$earlier" "$@" ;; esac
	exec "${earlier%/*}/${0##*/}" "$@"
fi

has_work() {
	[ "$name" = pre-commit ] || return 0
	dir=${GIT_DIR:-.git}
	[ -d "$dir" ] || dir=$(git rev-parse --git-dir) || return 0
	[ -e "$dir/MERGE_HEAD" ] || [ -e "$dir/SQUASH_MSG" ]
}

# A moved environment leaves a script whose interpreter is gone, which exits 126 or 127.
gate() {
	has_work || return 0
	for attempt in installed path; do
		[ $attempt = installed ] || program=$(command -v git-ranex)
		case $program in /*) [ -x "$program" ] || continue ;; *) continue ;; esac
		"$program" hook "$name" "$@"
		code=$?
		[ $code = 126 ] || [ $code = 127 ] || return $code
	done
	echo "git ranex: error: the $name hook cannot start git-ranex, so it blocks" >&2
	echo "fix: install git-ranex again, then run \`git ranex install\` in this repository" >&2
	return 2
}

if [ -x "$earlier" ]; then
	other() { "$earlier" "$@"; }
elif [ "$name" = pre-push ] && [ -d "${0%/*}/../lfs/objects" ] && command -v git-lfs >/dev/null; then
	# Git LFS writes no hook where it finds ours, and a push would then leave its content behind.
	other() { git-lfs pre-push "$@"; }
else
	gate "$@"
	exit
fi

case $name in
pre-push | pre-receive) input=$(command -p cat && echo .) || exit 2 ;;
*) input=. ;;
esac
printf %s "${input%.}" | other "$@"
theirs=$?
printf %s "${input%.}" | gate "$@" || exit
exit $theirs
