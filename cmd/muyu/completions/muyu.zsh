_muyu() {
	local -a choices
	choices=(${(f)"$(muyu __complete "${(@)words[2,CURRENT-1]}" ":$PREFIX")"})
	choices=("${(@)choices/$'\t'/:}")
	if [[ -n $choices ]]; then _describe muyu choices; else _files; fi
}
compdef _muyu muyu
