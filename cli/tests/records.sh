# shellcheck shell=bash

# Usage: records_of_kind CAPTURE KIND. Prints the position of each.
records_of_kind() {
  local at=12 size kind length
  size=$(stat -c %s "$1")
  while ((at < size)); do
    read -r kind length < <(od -An -tu4 -j "$at" -N8 "$1")
    ((kind != $2)) || echo "$at"
    at=$((at + 24 + length))
  done
}
