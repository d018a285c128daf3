#!/usr/bin/env bash
# What tpu.sh runs on each worker: tpu_worker.sh start KEY FLAG ... | status
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  start)
    # gcloud repeats a command whose connection drops. Only the first after an install makes this folder.
    mkdir run 2>/dev/null || exit 0
    echo "$2" >run/key
    shift 2
    exec 9>../lock # Held for as long as training lives.
    flock -w 60 9
    # shellcheck disable=SC2016
    JAX_PLATFORMS=tpu,cpu nohup setsid bash -c '"$@"; echo $? >run/status' train \
      build/tpu/bin/python -m sgcp_jax.train --coordinator=auto "$@" </dev/null >>../train.log 2>&1 &
    ;;
  status)
    if [[ -s run/key ]] && ! flock -n ../lock true; then
      echo "<running $(cat run/key)>"
    elif [[ -s run/status ]]; then
      echo "<exit $(cat run/status)>"
    else
      echo "<idle>" # Never started, or the machine restarted.
    fi
    ;;
  *) echo "tpu_worker.sh: launch/tpu.sh runs this on each worker" >&2; exit 2 ;;
esac
