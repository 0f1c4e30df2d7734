# shellcheck shell=bash
# Completes weft's commands and flags in Bash and Zsh. It asks the weft on the PATH, so it suits every version.
eval "$(weft completion)"
