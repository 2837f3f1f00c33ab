# Completion of `git-ranex` and `git ranex` for bash.

# Bash splits --format=json at the sign, and replaces only what follows it.
__git_ranex_offer() {
	local word line found words=()
	for word in "$@"; do
		[[ $word == = ]] || words+=("$word")
	done
	[[ $word == = ]] && words+=("")
	COMPREPLY=()
	found=$(git "${__git_C_args[@]}" ranex complete -- "${words[@]}" 2>/dev/null)
	if (($? == 3)); then
		compopt -o default
		return 0
	fi
	compopt +o default +o bashdefault +o nospace
	while IFS=$'\t' read -r word line; do
		# Bash inserts a candidate as it is, and a ref's name may hold shell syntax.
		[[ $word ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
	done <<<"$found"
	return 0
}

# Git's own completion calls this for `git ranex`.
_git_ranex() {
	local start=${__git_cmd_idx:-1}
	__git_ranex_offer "${words[@]:start+1:cword-start}"
}

__git_ranex_alone() {
	__git_ranex_offer "${COMP_WORDS[@]:1:COMP_CWORD}"
}

complete -F __git_ranex_alone git-ranex
