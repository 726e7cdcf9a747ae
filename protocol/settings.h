/* The FAULT_* variables. A privileged process sees none of them. */
#pragma once

#include "error.h"

#include <stdint.h>

enum device_choice { DEVICE_UNASKED, DEVICE_AUTO, DEVICE_GPU, DEVICE_SIM };

/* Said of a seed that was not given; takes it twice, as text. */
#define SEED_NOTICE "the seed is %s; FAULT_SEED=%s repeats these random faults"

constexpr int SETTINGS_MAX_DEVICES = 64;

/* Texts point into the environment, and are NULL when the variable is unset or blank. */
struct settings {
    const char *spec;      /* FAULT_SPEC */
    const char *spec_file; /* FAULT_SPEC_FILE */
    const char *log;       /* FAULT_LOG */
    const char *scope;     /* FAULT_SCOPE */
    const char *tally;     /* FAULT_TALLY, from `gpufault run` */
    const char *record;    /* FAULT_RECORD, from `gpufault sweep` */
    const char *fork;      /* FAULT_FORK, likewise */
    enum device_choice device;
    unsigned device_count; /* of the simulated device */
    uint64_t memory_bytes; /* 0 for no cap */
    uint64_t seed;
    bool has_seed;
    bool skips_kernels;    /* FAULT_KERNELS=off */
    bool control;          /* FAULT_CONTROL */
    int rank;              /* from mpirun, srun or torchrun; -1 without a launcher */
    bool rank_is_doubtful; /* a communicator knows better */
};

/* Reads this process's environment. */
[[nodiscard]] bool settings_read(struct settings *settings, struct error *err);

/* Sets what the variable `name` means. A NULL or blank `value` changes nothing. */
[[nodiscard]] bool settings_apply(struct settings *settings, const char *name, const char *value,
                                  struct error *err);
