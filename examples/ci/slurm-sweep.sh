#!/bin/bash
# Sweeps a command as a Slurm array, one GPU for each shard, and merges the shards afterwards:
#
#   ./slurm-sweep.sh 16 ./solver --size 4096
#
# Run it from a folder that the nodes share. Choose a partition or an account with SBATCH_PARTITION
# and SBATCH_ACCOUNT. The merging job's state is the sweep's result.
set -euo pipefail

shards=${1:?usage: slurm-sweep.sh SHARDS COMMAND...}
shift
results=$(mktemp -d gpufault-XXXXXX)

cat >"$results/shard.sh" <<'SHARD'
#!/bin/bash
results=$1 shards=$2
shift 2
# The budget ends the shard with a report before Slurm's own limit would kill it.
gpufault sweep --device gpu --budget 50m --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --json "$results/shard-$SLURM_ARRAY_TASK_ID.json" -- "$@"
SHARD

cat >"$results/merge.sh" <<'MERGE'
#!/bin/bash
gpufault report "$1"/shard-*.json --json "$1/sweep.json" --html "$1/sweep.html"
MERGE

array=$(sbatch --parsable --job-name=gpufault --array="1-$shards" --gpus=1 --time=60 \
    --output="$results/shard-%a.log" "$results/shard.sh" "$results" "$shards" "$@")

# "afterany", so that a shard that died is reported as missing.
sbatch --job-name=gpufault-report --dependency="afterany:${array%%;*}" --time=10 \
    --output="$results/report.txt" "$results/merge.sh" "$results"

echo "The report will be in $results/report.txt"
