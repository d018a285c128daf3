#!/usr/bin/env bash
# Installs on this host and trains on all its NVIDIA GPUs. The same command resumes. See docs/launch.md.
#
#   launch/gpu.sh [--dry-run] --config=NAME --data=DIR --workdir=DIR [FLAG ...]
#
# It installs CUDA 12, or with CUDA_EXTRA=cuda13, CUDA 13.
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"

need_cuda_extra
if [[ ! $dry_run ]]; then
  nvidia-smi -L >&2 || refuse "nvidia-smi finds no GPU; install NVIDIA's driver"
  if [[ $CUDA_EXTRA == cuda13 ]]; then # Said now, this saves a download of gigabytes.
    driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader --id=0)
    ((${driver%%.*} >= 580)) || refuse "CUDA 13 needs driver 580 or later, not $driver; update it, or unset CUDA_EXTRA"
  fi
  if [[ $workdir == gs://* ]]; then # Training locks a local work folder itself.
    mkdir -p "$root/build"
    exec 9>"$root/build/$(checksum "${workdir%/}").lock"
    flock -n 9 || refuse "a run on this host is already writing $workdir"
  fi
fi

run "$root/launch/install.sh" "$CUDA_EXTRA"
# With exec, SIGTERM reaches training itself, which saves. With JAX_PLATFORMS, a broken CUDA is an error.
run exec env JAX_PLATFORMS=cuda,cpu "$root/build/$CUDA_EXTRA/bin/python" -m sgcp_jax.train "${train_args[@]}"
