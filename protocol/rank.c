#include "rank.h"

#include "quantity.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of those that one process sets together, the first counts. */
static const struct {
    char rank[24], size[24];
} launchers[] = {
    {"RANK", "WORLD_SIZE"},   {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMIX_RANK", ""},
    {"PMI_RANK", "PMI_SIZE"}, {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};
constexpr int LAUNCHER_COUNT = sizeof launchers / sizeof *launchers;
constexpr int SLURM = LAUNCHER_COUNT - 1;

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    uint64_t number;

    return text && quantity_scan_count(&text, &number) && !*text && number <= INT_MAX ? (int)number
                                                                                      : -1;
}

static FILE *open_about(int pid, const char *subject)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", pid, subject);
    return fopen(path, "re");
}

/* A bit for each launcher whose rank `pid` was started with too. */
static unsigned ranks_shared_with(int pid)
{
    FILE *environment = open_about(pid, "environ");
    unsigned shared = 0;
    char *entry = nullptr;
    size_t size = 0;

    while (environment && getdelim(&entry, &size, '\0', environment) > 0) {
        char *value = entry;
        const char *name = strsep(&value, "=");

        for (int index = 0; value && index < LAUNCHER_COUNT; index++)
            if (strcmp(name, launchers[index].rank) == 0 &&
                strtol(value, nullptr, 10) == number_in(name))
                shared |= 1U << index;
    }
    free(entry);
    if (environment)
        fclose(environment);
    return shared;
}

static int parent_of(int pid)
{
    FILE *status = open_about(pid, "stat");
    char line[128] = "";

    if (status) {
        (void)!fgets(line, sizeof line, status);
        fclose(status);
    }
    return strrchr(line, ')') ? (int)strtol(strrchr(line, ')') + strlen(") S"), nullptr, 10) : 0;
}

/* Launchers nest in any order. The innermost is the one whose rank the nearest ancestor lacks. */
static int innermost(unsigned candidates)
{
    for (int pid = getppid(); candidates & (candidates - 1) && pid > 1; pid = parent_of(pid)) {
        unsigned set_here = candidates & ~ranks_shared_with(pid);

        if (set_here)
            return __builtin_ctz(set_here);
    }
    return __builtin_ctz(candidates);
}

int rank_from_launcher(bool *is_doubtful)
{
    unsigned candidates = 0;

    for (int index = 0; index < LAUNCHER_COUNT; index++)
        candidates |= (number_in(launchers[index].rank) >= 0) << index;
    /* A batch script is no step of srun, and yet has task number 0. */
    if (number_in(launchers[SLURM].rank) == 0 && number_in(launchers[SLURM].size) < 0)
        candidates &= ~(1U << SLURM);
    if (!candidates)
        return -1;

    int chosen = innermost(candidates), size = number_in(launchers[chosen].size);

    *is_doubtful = size == 1 || (size < 0 && chosen == 0 && ranks_shared_with(getppid()) & 1);
    return number_in(launchers[chosen].rank);
}
