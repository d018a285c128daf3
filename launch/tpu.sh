#!/usr/bin/env bash
# Creates a TPU VM or pod slice, installs this checkout on every worker, trains, resumes after preemption, and
# deletes the TPU at the end. The same command picks up a run that is under way. See docs/launch.md.
#
#   TPU_NAME=sgcp ZONE=us-east5-b ACCELERATOR_TYPE=v6e-1 CREATE_FLAGS=--spot \
#     launch/tpu.sh [--dry-run] --config=NAME --data=gs://DIR --workdir=gs://DIR [FLAG ...]
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=launch/tpu_cloud.sh
source "$(dirname "$0")/tpu_cloud.sh"

: "${TPU_NAME:=}" "${ZONE:=}" "${ACCELERATOR_TYPE:=}" "${CREATE_FLAGS:=}" "${KEEP:=0}" "${AUTOCHECKPOINT:=1}"
: "${POLL_SECONDS:=60}" "${MAX_FAILURES:=10}" "${MAX_STARTS:=20}" "${MAX_WAIT_MINUTES:=180}"
is_spot=''
[[ " $CREATE_FLAGS " != *[[:space:]]--spot[[:space:]]* ]] || is_spot=1
case $CREATE_FLAGS in
  *--preemptible* | *--queue-count* | *--version*) : "${TPU_QUEUE:=0}" ;; # A queued request takes none of these.
  *) : "${TPU_QUEUE:=${is_spot:-0}}" ;;
esac
for name in TPU_NAME ZONE ACCELERATOR_TYPE; do
  [[ ${!name} =~ ^[a-z][a-z0-9-]*$ ]] || refuse "set $name (lower-case letters, digits and hyphens); see --help"
done
for name in POLL_SECONDS MAX_FAILURES MAX_STARTS MAX_WAIT_MINUTES; do need_count $name; done
for name in KEEP TPU_QUEUE AUTOCHECKPOINT; do
  [[ ${!name} == [01] ]] || refuse "$name must be 0 or 1, not '${!name}'"
done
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
    --config=configs/*) [[ -f $root/${arg#*=} ]] || refuse "$arg must be a file in configs/" ;;
    --config=*) [[ $arg != */* && -f $root/configs/${arg#*=}.py ]] || refuse "$arg must name a file in configs/" ;;
  esac
done
need_tool gcloud "install the Google Cloud CLI"
[[ $dry_run ]] || check_ssh_agent

home=.sgcp-launch # On each worker.
worker=$home/code/launch/tpu_worker.sh
key=$(checksum "${train_args[@]}")

on_workers() { tpu ssh "$TPU_NAME" --worker=all --ssh-flag=-oServerAliveInterval=30 --command="$1"; }
install() {
  local unpack="rm -rf $home/code && mkdir $home/code && tar -xzf $home.tgz -C $home/code"
  tpu scp "$archive" "$TPU_NAME:$home.tgz" --worker=all &&
    on_workers "mkdir -p $home && flock -w 600 $home/lock sh -c \"$unpack && bash $home/code/launch/install.sh tpu\""
}
start() { on_workers "$(quote bash $worker start "$key" "${train_args[@]}")"; }
# Only JAX's process 0 logs progress, and the TPU decides which worker that is. So logs always come from all of them.
show_logs() { on_workers "tail -n 30 $home/train.log | sed \"s/^/\$(uname -n): /\"" >&2 || true; }
follow_command() {
  quote gcloud compute tpus tpu-vm ssh "$TPU_NAME" --zone="$ZONE" --worker=all --command="tail -f $home/train.log"
}

# Ends the script when no worker is training.
finish() {
  say "$2"
  if [[ $KEEP == 0 && $label == sgcp ]] && delete; then billed=''; fi
  exit "$1"
}
failed() {
  say "$1 failed ($((++failures)) of $MAX_FAILURES)"
  ((failures >= MAX_FAILURES)) || return 0
  give_up
}
give_up() {
  [[ $training ]] || finish 1 "giving up"
  say "giving up; training may still be under way, and the same command picks it up"
  exit 1
}
# Deletes a TPU or a request that will never run again, so that the next check makes another.
replace() {
  [[ $label == sgcp ]] || finish 1 "$TPU_NAME is $state and was not made here; delete it and run this again"
  say "$TPU_NAME is $state; replacing it"
  training='' watching='' is_expected=''
  if delete; then label=''; else failed "deleting $TPU_NAME"; fi
}
leave() {
  rm -f "$archive"
  [[ ! $billed ]] || say "$TPU_NAME may still be billed. To delete it:" \
    "gcloud compute tpus $(delete_command) --zone=$ZONE"
}

if [[ $dry_run ]]; then
  archive=checkout.tgz
  choose_track; create; install; start
  [[ $KEEP == 1 ]] || delete
  exit
fi

tpu list >/dev/null || refuse "gcloud cannot list the TPUs in $ZONE; check the zone, the project and your login"
choose_track

training=maybe # Empty when no worker can be training.
watching=''    # Set when the workers' exit statuses belong to this run, not to an earlier one.
is_expected='' # Set when the TPU, or its request, can vanish only by a user's hand.
billed=1 has_request=$TPU_QUEUE label='' last_state='' suspect='' failures=0 starts=0 pause=0 waited=0
archive=$(mktemp "${TMPDIR:-/tmp}/sgcp.XXXXXX")
trap leave EXIT
trap 'exit 130' INT
# Packed once, so that a resumed run has the same code.
COPYFILE_DISABLE=1 tar -czf "$archive" -C "$root" --exclude=__pycache__ \
  pyproject.toml requirements.txt README.md sgcp_jax configs launch

while sleep "$pause"; do
  pause=$POLL_SECONDS
  look || { failed "listing TPUs"; continue; }
  if [[ $state == "$last_state" ]]; then waited=$((waited + POLL_SECONDS)); else last_state=$state waited=0; fi
  case $state in
    READY) is_expected=1 ;;
    ABSENT)
      [[ ! $is_expected ]] || { billed=''; finish 1 "$TPU_NAME was deleted during the run"; }
      training=''
      if create; then pause=0; else failed "creating $TPU_NAME"; fi
      continue ;;
    ACCEPTED | WAITING_FOR_RESOURCES) # It costs nothing, so it has no limit.
      ((waited)) || say "$TPU_NAME is queued until there is capacity"
      training='' is_expected=1
      continue ;;
    ABANDONED)
      [[ ! $is_expected ]] || finish 1 "$TPU_NAME was deleted during the run"
      replace
      continue ;;
    FAILED)
      say "the request for $TPU_NAME was not met: $reason"
      training=''
      [[ $CREATE_FLAGS != *--valid-until-* ]] || give_up # Another request would extend the user's limit.
      failed "queueing for $TPU_NAME"
      replace
      continue ;;
    PREEMPTED | TERMINATED | SUSPENDED | UNKNOWN) replace; continue ;; # A repair that fails leaves it UNKNOWN.
    STOPPED) refuse "$TPU_NAME is stopped; start it or delete it" ;;
    CREATING | PROVISIONING | ACTIVE | STARTING | RESTARTING | REIMAGING | REPAIRING | MAINTENANCE | STOPPING | \
      SUSPENDING | DELETING)
      ((waited)) || say "$TPU_NAME is $state; waiting"
      watching='' # A run that ends meanwhile is not to blame, and is started again.
      ((waited < MAX_WAIT_MINUTES * 60)) && continue
      say "$TPU_NAME is still $state after $MAX_WAIT_MINUTES minutes"
      give_up ;;
    *) failed "making sense of $TPU_NAME's state '$state'"; continue ;;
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
    say "start $((++starts)). To follow it: $(follow_command)"
    training=maybe watching=1 suspect=''
    start || failed "starting"
  elif [[ $reports == *"<exit "[1-9]* && ! $suspect ]]; then
    suspect=1 # Losing one worker crashes the rest, perhaps before the TPU's state shows it. Look once more.
  else
    show_logs
    [[ $reports != *"<exit 2>"* ]] || finish 2 "training refused its input"
    [[ $reports != *"<exit "[1-9]* ]] || finish 1 "training failed"
    [[ $reports == *"<exit 0>"* ]] || { failed "reading the workers' status"; continue; }
    finish 0 "training finished in $workdir"
  fi
done
