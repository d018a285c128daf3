#!/usr/bin/env bash
# Installs, and submits a Slurm job that resumes after preemption or its time limit. See docs/launch.md.
#
#   NODES=2 GPUS_PER_NODE=4 SBATCH_FLAGS='--partition=gpu --time=4:00:00' \
#     launch/slurm.sh [--dry-run] --config=NAME --data=DIR --workdir=DIR [FLAG ...]
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"

: "${NODES:=1}" "${GPUS_PER_NODE:=1}" "${MAX_STARTS:=20}"
for name in NODES GPUS_PER_NODE MAX_STARTS; do need_count $name; done
need_cuda_extra
need_tool sbatch "run this on the cluster's login node"
[[ $workdir == gs://* || $workdir == /* ]] || workdir=$PWD/${workdir#./}

# Under Slurm, JAX gives each task one GPU, so there is a task for each.
flags=(--nodes="$NODES" --gpus-per-node="$GPUS_PER_NODE" --ntasks-per-node="$GPUS_PER_NODE" --cpus-per-task=4)
# Jobs with one work folder share a name, and so run one at a time.
flags+=(--job-name="sgcp-$(checksum "${workdir%/}")" --dependency=singleton)
# The tasks, but not the batch script, get SIGTERM five minutes before the time limit.
flags+=(--signal=TERM@300 --requeue --open-mode=append)
read -r -a own_flags <<<"${SBATCH_FLAGS:-}"

run "$root/launch/install.sh" "$CUDA_EXTRA"
run exec sbatch "${flags[@]}" ${own_flags[@]+"${own_flags[@]}"} \
  "$root/launch/slurm_job.sh" "$MAX_STARTS" "$root/build/$CUDA_EXTRA/bin/python" "${train_args[@]}"
