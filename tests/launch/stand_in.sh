#!/usr/bin/env bash
# Plays the tool whose name it is called by. State is kept in files under $WORLD; a TPU has two workers, each a folder.
tool=${0##*/}
echo "$tool $*" >>"$WORLD/calls"

# Takes the first line from a file that scripts a test's events.
next() { [[ -s $WORLD/$1 ]] && head -n 1 "$WORLD/$1" && sed -i 1d "$WORLD/$1"; }

gcloud() {
  [[ "$1 $2 $3" == "compute tpus tpu-vm" && $* == *" --zone=zone-a --quiet" ]] || exit 64
  [[ $(next "$4") != fail ]] || exit 1
  local home status=0
  case $4 in
    list)
      printf 'pod-2\tREADY\tsgcp\n'
      [[ ! -f $WORLD/tpu/state ]] || printf 'pod\t%s\t%s\n' "$(<"$WORLD/tpu/state")" "$(<"$WORLD/tpu/label")" ;;
    create)
      mkdir "$WORLD/tpu" "$WORLD"/tpu/worker{0,1} || exit 1
      echo READY >"$WORLD/tpu/state"
      grep -oP -- '--labels=launcher=\K\w+' <<<"$*" >"$WORLD/tpu/label" ;;
    delete) rm -r "$WORLD/tpu" ;;
    scp) for home in "$WORLD"/tpu/worker?; do cp "$5" "$home/${6#pod:}"; done ;;
    ssh)
      [[ $6 == --worker=all ]] || exit 64
      for home in "$WORLD"/tpu/worker?; do
        (cd "$home" && HOME=$home sh -c "${8#--command=}") || status=$?
        [[ ! ${SSH_REPEATS:-} ]] || (cd "$home" && HOME=$home sh -c "${8#--command=}")
      done
      # The state of a preempted TPU changes only after its workers have been seen to fail.
      if [[ $8 == *status* && -f $WORLD/tpu/doomed ]]; then mv "$WORLD/tpu/doomed" "$WORLD/tpu/state"; fi
      exit $status ;;
    *) exit 64 ;;
  esac
}

train() {
  local host=${HOME##*/} outcome
  trap 'sleep 0.1; touch "$WORLD/saved"; exit 143' TERM
  outcome=$(next "$host") || outcome=0
  printf '%s\0' "$JAX_PLATFORMS" "$@" >"$WORLD/arguments-$host"
  echo "$host" >>"$WORLD/starts"
  echo "log of $host"
  case $outcome in
    hold) for _ in {1..600}; do [[ -f $WORLD/release ]] || sleep 0.05; done ;;
    PREEMPTED | TERMINATED) echo "$outcome" >"$WORLD/tpu/doomed"; exit 1 ;;
    reboot) kill -KILL $PPID ;;
    *) exit "$outcome" ;;
  esac
}

case $tool in
  gcloud) gcloud "$@" ;;
  python) train "$@" ;;
  python3) mkdir -p build/uv/bin && ln -s "$(readlink "$0")" build/uv/bin/uv ;;
  uv)
    [[ ! ${BROKEN_INSTALL:-} ]] || exit 1
    if [[ $1 == venv ]]; then mkdir -p "${!#}/bin" && ln -s "$(readlink "$0")" "${!#}/bin/python"; fi ;;
  sbatch)
    while [[ $1 == --* ]]; do shift; done
    cp "$1" "$WORLD/spooled" && shift
    SLURM_JOB_ID=7 SLURM_CPUS_PER_TASK=4 exec "$WORLD/spooled" "$@" ;;
  srun)
    while [[ $1 == --* ]]; do shift; done
    echo $$ >"$WORLD/task"
    exec "$@" ;;
  squeue) echo "${JOB_STATE:-RUNNING}" ;;
  nvidia-smi) [[ ! ${NO_GPU:-} ]] ;;
esac
