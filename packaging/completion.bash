# shellcheck shell=bash
# Completion for omprr. The build fills in the commands, their options and the backends.

# Prints what may follow a command: each option, with =VALUE if it takes one, and
# FILE if it has an operand. For no command, it also prints the commands.
_omprr_words() {
  case $1 in
    # @CASES@
  esac
}

_omprr() {
  local cur prev words cword split
  _init_completion -s -n : || return

  local command='' i word
  ((cword > 1)) && command=${words[1]}
  for ((i = 2; i < COMP_CWORD; ++i)); do
    if [[ $command == record && ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  local known=() choices=()
  read -r -a known < <(_omprr_words "$command")
  for word in "${known[@]}"; do
    [[ $word == "$prev"=* ]] || continue
    case ${word#*=} in
      *FILE* | CAPTURE | RESULT) _filedir ;;
      SEL | BACKENDS) mapfile -t COMPREPLY < <(compgen -W '@BACKENDS@' -- "$cur") ;;
    esac
    return
  done
  [[ $split == true ]] && return

  if [[ $cur != -* && " ${known[*]} " == *' FILE '* ]]; then
    _filedir
    return
  fi
  for word in "${known[@]}"; do
    [[ $word == FILE || (-z $command && -z $cur && $word == -*) ]] || choices+=("${word%%=*}")
  done
  mapfile -t COMPREPLY < <(compgen -W "${choices[*]}" -- "$cur")
} && complete -F _omprr omprr
