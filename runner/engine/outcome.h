/* All that is known about one finished run, and all that the judge is given of it. */
#pragma once

#include "ctest/criteria.h"
#include "model/model.h"
#include "process/output.h"
#include "recording/recordings.h"

enum hang {
    HANG_NONE,
    HANG_BLOCKED, /* no thread ran */
    HANG_BUSY,    /* it used the CPU, and made no GPU call */
    HANG_REPEATS, /* it made GPU calls that led nowhere */
};

constexpr int OUTCOME_FILE_BYTES = 16 << 20;

struct outcome {
    struct recordings *recordings;
    enum engine engine;
    int exit_status;
    int signal;
    enum test_verdict test_verdict; /* CTest's, of a test */
    bool timed_out;                 /* by the test's TIMEOUT */
    enum hang hang;                 /* if not HANG_NONE, the watchdog ended it */
    bool ran_out_of_time;           /* with `hang`: nothing proves that it would never have ended */
    bool needs_restart; /* forked, and chosen for comparison with a restart of the same trial */
    bool refutes_forks; /* with that: a parent has ended unlike the clean run, so trust no fork */
    bool was_cut_off;   /* by an interrupt or the time budget */
    double duration_s;
    double quiet_s;       /* the longest time without progress */
    double later_quiet_s; /* the same, from the first GPU call on */

    char *out, *err; /* what the program printed, less the middle if that was long */
    struct output_marks out_marks, err_marks;
    char *injector; /* the injector's own lines */
    char *excerpt;

    /* Absolute path -> GBytes of what the run left in each regular file that it created or changed.
     * A file of more than OUTCOME_FILE_BYTES has its digest there instead. Never NULL. */
    GHashTable *files;

    int check_status; /* of the user's --check command, as a shell gives it; -1 if it was not run */
    char *check_output; /* the last lines that it printed; NULL if it was not run */
};

void outcome_free(struct outcome *outcome);

/* Roughly the memory that its output and files take. */
size_t outcome_size(const struct outcome *outcome);

/* Whether CTest would fail the test, or else whether the command did not exit with status 0. */
static inline bool outcome_failed(const struct outcome *outcome)
{
    if (outcome->test_verdict)
        return outcome->test_verdict != TEST_PASSED;
    return outcome->exit_status != 0 || outcome->signal != 0;
}

static inline bool outcomes_end_alike(const struct outcome *left, const struct outcome *right)
{
    return left->exit_status == right->exit_status && left->signal == right->signal &&
           left->test_verdict == right->test_verdict;
}

/* "exited with status 1", or "was killed by SIGSEGV". Free it with g_free(). */
char *ending_text(int exit_status, int signal);
