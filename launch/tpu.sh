#!/usr/bin/env bash
# Creates a TPU VM or pod slice, installs this checkout on every worker, trains, resumes after preemption, and
# deletes the TPU at the end. The same command picks up a run that is under way. See docs/launch.md.
#
#   TPU_NAME=sgcp ZONE=us-east5-b ACCELERATOR_TYPE=v6e-16 CREATE_FLAGS=--spot \
#     launch/tpu.sh [--dry-run] --config=configs/NAME.py --data=gs://DIR --workdir=gs://DIR [FLAG ...]
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"

: "${TPU_NAME:=}" "${ZONE:=}" "${ACCELERATOR_TYPE:=}" "${KEEP:=0}"
: "${POLL_SECONDS:=60}" "${MAX_FAILURES:=10}" "${MAX_STARTS:=20}"
for name in TPU_NAME ZONE ACCELERATOR_TYPE; do
  [[ ${!name} =~ ^[a-z][a-z0-9-]*$ ]] || refuse "set $name (lower-case letters, digits and hyphens); see --help"
done
for name in POLL_SECONDS MAX_FAILURES MAX_STARTS; do need_count $name; done
[[ $KEEP == [01] ]] || refuse "KEEP must be 0 or 1, not '$KEEP'"
case $ACCELERATOR_TYPE in
  v[234]-*) : "${RUNTIME_VERSION:=tpu-ubuntu2204-base}" ;;
  v5litepod-*) : "${RUNTIME_VERSION:=v2-alpha-tpuv5-lite}" ;;
  v5p-*) : "${RUNTIME_VERSION:=v2-alpha-tpuv5}" ;;
  v6e-*) : "${RUNTIME_VERSION:=v2-alpha-tpuv6e}" ;;
  *) [[ ${RUNTIME_VERSION:-} ]] || refuse "no image is known for $ACCELERATOR_TYPE; set RUNTIME_VERSION" ;;
esac
for arg in "${train_args[@]}"; do
  case $arg in
    --workdir=gs://?* | --data=gs://?*) ;;
    --workdir=* | --data=*) refuse "$arg must be a gs:// folder: a TPU's disks are lost with it" ;;
    --config=*) [[ $arg == --config=configs/* && -f $root/${arg#*=} ]] || refuse "$arg must be a file in configs/" ;;
  esac
done
need_tool gcloud "install the Google Cloud CLI"
read -r -a own_flags <<<"${CREATE_FLAGS:-}"

home=.sgcp-launch # On each worker.
worker=$home/code/launch/tpu_worker.sh
key=$(checksum "${train_args[@]}")

tpu() { run gcloud compute tpus tpu-vm "$@" --zone="$ZONE" --quiet; }
on_workers() { tpu ssh "$TPU_NAME" --worker=all --ssh-flag=-oServerAliveInterval=30 --command="$1"; }
create() {
  tpu create "$TPU_NAME" --accelerator-type="$ACCELERATOR_TYPE" --version="$RUNTIME_VERSION" \
    ${own_flags[@]+"${own_flags[@]}"} --labels=launcher=sgcp
}
install() {
  local unpack="rm -rf $home/code && mkdir $home/code && tar -xzf $home.tgz -C $home/code"
  tpu scp "$archive" "$TPU_NAME:$home.tgz" --worker=all &&
    on_workers "mkdir -p $home && flock -w 600 $home/lock sh -c \"$unpack && bash $home/code/launch/install.sh tpu\""
}
start() { on_workers "$(quote bash $worker start "$key" "${train_args[@]}")"; }

# Ends the script when no worker is training.
finish() {
  say "$2"
  if [[ $KEEP == 0 && $label == sgcp ]] && tpu delete "$TPU_NAME"; then billed=''; fi
  exit "$1"
}
failed() {
  say "$1 failed ($((++failures)) of $MAX_FAILURES)"
  ((failures >= MAX_FAILURES)) || return 0
  [[ $training ]] || finish 1 "giving up"
  say "giving up; training may still be under way, and the same command picks it up"
  exit 1
}
leave() {
  rm -f "$archive"
  [[ ! $billed ]] || say "$TPU_NAME may still be billed. To delete it:" \
    "gcloud compute tpus tpu-vm delete $TPU_NAME --zone=$ZONE"
}

if [[ $dry_run ]]; then
  archive=checkout.tgz
  create; install; start
  [[ $KEEP == 1 ]] || tpu delete "$TPU_NAME"
  exit
fi

tpu list >/dev/null || refuse "gcloud cannot list the TPUs in $ZONE; check the zone, the project and your login"

training=maybe # Empty when no worker can be training.
watching=''    # Set when the workers' exit statuses belong to this run, not to an earlier one.
billed=1 label='' was_ready='' suspect='' failures=0 starts=0 pause=0
archive=$(mktemp "${TMPDIR:-/tmp}/sgcp.XXXXXX")
trap leave EXIT
trap 'exit 130' INT
# Packed once, so that a resumed run has the same code.
COPYFILE_DISABLE=1 tar -czf "$archive" -C "$root" --exclude=__pycache__ \
  pyproject.toml requirements.txt README.md sgcp_jax configs launch

while sleep "$pause"; do
  pause=$POLL_SECONDS
  # Unlike `describe`, `list` tells a TPU that does not exist from a request that failed.
  tpus=$(tpu list --format='value(name.basename(),state,labels.launcher)') || { failed "listing TPUs"; continue; }
  read -r _ state label <<<"$(grep "^${TPU_NAME}[[:space:]]" <<<"$tpus")"
  case $state in
    READY) was_ready=1 ;;
    '')
      # Preemption leaves a TPU listed, so this one was deleted on purpose.
      [[ ! $was_ready ]] || { billed=''; finish 1 "$TPU_NAME was deleted during the run"; }
      training=''
      if create; then pause=0; else failed "creating $TPU_NAME"; fi
      continue ;;
    PREEMPTED | TERMINATED)
      [[ $label == sgcp ]] || finish 1 "$TPU_NAME is $state and was not made here; delete it and run this again"
      say "$TPU_NAME is $state; replacing it"
      training='' watching='' was_ready=''
      tpu delete "$TPU_NAME" || failed "deleting $TPU_NAME"
      continue ;;
    STOPPED) refuse "$TPU_NAME is stopped; start it or delete it" ;;
    *) say "$TPU_NAME is $state; waiting"; continue ;;
  esac

  reports=$(on_workers "if test -f $worker; then bash $worker status; else echo '<idle>'; fi" 2>&1) ||
    { say "$reports"; failed "reaching the workers"; continue; }
  if [[ $reports == *"<running $key>"* ]]; then
    training=yes watching=1 failures=0
    continue
  fi
  [[ $reports != *"<running "* ]] || refuse "$TPU_NAME is busy with a run that has other flags"
  training=''

  if [[ ! $watching || $reports == *"<idle>"* || $reports == *"<exit 143>"* ]]; then
    ((starts < MAX_STARTS)) || finish 1 "not finished after MAX_STARTS=$MAX_STARTS starts"
    install || { failed "installing"; continue; }
    say "start $((++starts)); each worker logs to ~/$home/train.log"
    training=maybe watching=1 suspect=''
    start || failed "starting"
  elif [[ $reports == *"<exit "[1-9]* && ! $suspect ]]; then
    suspect=1 # Losing one worker crashes the rest, perhaps before the TPU's state shows it. Look once more.
  else
    on_workers "tail -n 30 $home/train.log" >&2 || true
    [[ $reports != *"<exit 2>"* ]] || finish 2 "training refused its input"
    [[ $reports != *"<exit "[1-9]* ]] || finish 1 "training failed"
    [[ $reports == *"<exit 0>"* ]] || { failed "reading the workers' status"; continue; }
    finish 0 "training finished in $workdir"
  fi
done
