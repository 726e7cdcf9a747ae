/* This process's rank in a job of mpirun, srun, torchrun or their like. */
#pragma once

/* -1 without a launcher. The rank is doubtful if the job has no other, or if nothing shows that a
 * launcher set it. */
int rank_from_launcher(bool *is_doubtful);
