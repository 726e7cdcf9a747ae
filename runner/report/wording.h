/* The phrases that several reports share. Free each result with g_free(). */
#pragma once

#include "report/summary.h"

/* A shell line that repeats `trial`. */
char *trial_repeat_line(const struct summary *summary, const struct trial *trial);

/* "FAULT_SPEC=...", with the seed if that matters. */
char *trial_variables(const struct trial *trial);

/* "7 fired 9 faults, shrunk to 2" */
char *trial_seed_text(const struct trial *trial);

/* The command of `run` as a shell line. */
char *clean_run_line(const struct clean_run *run);

/* "cudaMalloc returned cudaErrorMemoryAllocation; verdict: crashed (SIGSEGV)" */
char *trial_outcome(const struct trial *trial);

/* "rank 2 waits in ncclAllReduce at train.c:40; never polled for errors" */
char *rank_state_text(const struct rank_state *rank);
