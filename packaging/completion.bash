# shellcheck shell=bash
# Completion for weft in bash. Commands, options and their choices come from the program's own help, and
# anything else is a file's name.

_weft_words() {
    local weft=$1 current=$2 previous=$3 command=() help names='s/^  \([a-z][a-z]*\) .*/\1/p'
    ((COMP_CWORD < 2)) || command=("${COMP_WORDS[1]}")
    [[ ${command[0]-} != history ]] || ((COMP_CWORD < 3)) || command+=("${COMP_WORDS[2]}")
    [[ ${command[0]-} != help ]] || command=()
    help=$("$weft" "${command[@]}" --help)

    if [[ $previous == --* && $help == *$'\n'"  $previous "[!\ ]* ]]; then
        sed -n "s/^  $previous \([a-z0-9|]*\) .*/\1/p" <<<"$help" | tr '|' '\n'
    elif [[ $current == -* ]]; then
        sed -n 's/^  \(--[a-z-]*\) .*/\1/p' <<<"$help"
        ((COMP_CWORD > 1)) || printf '%s\n' --help --version
    elif [[ ${command[0]-} == stages ]]; then
        "$weft" stages | cut -d ' ' -f 1
    elif [[ ${command[0]-} == bench ]]; then
        "$weft" bench --list | sed '1d; s/ .*//'
    else
        sed -n "$names" <<<"$help"
    fi
}

_weft() {
    local current=$2 previous=$3
    # bash splits --flag=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    mapfile -t COMPREPLY < <(compgen -W "$(_weft_words "${1/#\~\//$HOME/}" "$current" "$previous" 2>/dev/null)" -- "$current")
}

complete -o default -F _weft weft
