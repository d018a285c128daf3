#!/usr/bin/env bash
# The batch script that slurm.sh submits: slurm_job.sh MAX_STARTS PYTHON FLAG ...
set -u
[[ ${SLURM_JOB_ID:-} && $# -gt 2 ]] || { echo "slurm_job.sh: submit this with launch/slurm.sh" >&2; exit 2; }
max_starts=$1 python=$2
shift 2

trap : TERM # Outlive the tasks, which may be saving.
# A task that exits first must not kill the one that writes the checkpoint. Some versions of srun do not inherit
# --cpus-per-task.
JAX_PLATFORMS=cuda,cpu srun --kill-on-bad-exit=0 --wait=300 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
  "$python" -m sgcp_jax.train --coordinator=auto "$@"
status=$?

# A job that is no longer RUNNING was cancelled, or Slurm is requeueing it already.
if [[ $status == 143 && $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]]; then
  if ((${SLURM_RESTART_COUNT:-0} + 1 < max_starts)); then
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "slurm_job.sh: not finished after MAX_STARTS=$max_starts starts; submit it again to resume" >&2
  fi
fi
exit $status
