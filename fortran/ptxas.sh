#!/bin/sh
# Stands in for ptxas while Flang links. The device runtime is compiled then, and
# its PTX stays in the cubin, for the simulator to run, only with one of these flags.
case " $* " in
  *' -g '*) exec ptxas "$@" ;;
  *) exec ptxas -lineinfo "$@" ;;
esac
