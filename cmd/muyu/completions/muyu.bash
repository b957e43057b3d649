_muyu() {
	local word help
	COMPREPLY=()
	while IFS=$'\t' read -r word help; do
		COMPREPLY+=("$word")
	done < <(muyu __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" ":${COMP_WORDS[COMP_CWORD]#=}")
}
complete -o default -F _muyu muyu
