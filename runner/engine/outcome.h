/* All that is known about one finished run, and all that the judge is given of it. */
#pragma once

#include "ctest/criteria.h"
#include "model/model.h"
#include "recording/recordings.h"

enum hang {
    HANG_NONE,
    HANG_BLOCKED, /* no thread ran */
    HANG_BUSY,    /* it used the CPU, and made no GPU call */
    HANG_REPEATS, /* it made GPU calls that led nowhere */
};

struct outcome {
    struct recordings *recordings;
    enum engine engine;
    int exit_status;
    int signal;
    enum test_verdict test_verdict; /* CTest's, of a test */
    bool timed_out;                 /* by the test's TIMEOUT */
    enum hang hang;                 /* if not HANG_NONE, the watchdog ended it */
    bool was_cut_off;               /* by an interrupt or the time budget */
    double duration_s;
    double quiet_s; /* the longest time without progress */

    char *out, *err; /* what the program printed, less the middle if that was long */
    char *injector;  /* the injector's own lines */
    char *excerpt;
};

void outcome_free(struct outcome *outcome);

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
