/* Stands in for mpirun or srun, so that the example needs neither. */
#pragma once

#include <nccl.h>

/* A rank that cannot join exits with this status, and the launcher ends the whole job. After that
 * it only waits, as srun does. */
constexpr int EXIT_CANNOT_JOIN = 2;

/* With RANK in the environment, returns that rank's communicator. Without, starts this program
 * `rank_count` times, and exits with the worst of their statuses. */
ncclComm_t job_join(char **argv, int rank_count);
