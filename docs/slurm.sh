#!/usr/bin/env bash
# sbatch docs/slurm.sh RECIPE RUN
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Five minutes before the limit, each rank is told to save and stop.
#SBATCH --signal=USR1@300
set -euo pipefail

result=$(srun --mpi=pmix build/tacodca train "$1" --out "$2" --resume --json --threads "$SLURM_CPUS_PER_TASK")
echo "$result"
if [[ $result == *'"status":"stopped"'* ]]; then scontrol requeue "$SLURM_JOB_ID"; fi
