# shellcheck shell=bash

# Usage: product_version OMPRR
product_version() {
  [[ $("$1" --version) =~ ^omprr\ ([0-9]+\.[0-9]+\.[0-9]+)\  ]] && echo "${BASH_REMATCH[1]}"
}
