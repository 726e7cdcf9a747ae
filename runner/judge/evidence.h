/* The facts about one run, which the rules read and never change, and the trial that they fill. */
#pragma once

#include "judge/formats.h"

/* The first fault at one site of one process, or a later failure there. */
struct fired {
    const struct recording *process;
    const struct event_record *event;
    const struct site_record *site;
    const struct function *function;
    bool is_unread; /* no code read its status, directly or from the last-error slot */
};

/* How the run's GPU calls compare with the clean run's. */
struct work_difference {
    bool is_same; /* it made the calls that the clean run makes, and no other that matters */
    bool is_lost; /* some work was never done */
    bool resumed; /* work was put on the device after the fault */
};

struct evidence {
    const struct baseline *baseline;
    const struct outcome *outcome;
    struct symbols *symbols;
    struct trial *trial;

    GArray *faults;           /* struct fired; within a process, oldest first */
    const struct fired *lead; /* the one that the trial is named after; NULL if it did not fire */
    const char *unmodelled;   /* a function that only the error path calls, and nothing models */
    struct work_difference work;
    enum own_verdict own_verdict;
    enum sanitizer_report sanitizer;
    enum news news;
    bool was_checked; /* a check macro saw a fault */
    bool has_failed;  /* it did not end as a run that went well does */
    bool has_lost_context;

    /* Of the status that nobody read, where that is in somebody else's code. Whatever follows from
     * it is a note. */
    const char *foreign_cause;

    bool has_output;
    struct output_change output; /* ask evidence_output() */
};

/* Compared only when a rule asks, since that reads all the output. */
const struct output_change *evidence_output(struct evidence *evidence);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_FAULT(fault, evidence)                                                            \
    for (const struct fired *fault = (const struct fired *)(evidence)->faults->data,               \
                            *fault##_end = fault ? fault + (evidence)->faults->len : nullptr;      \
         fault != fault##_end; fault++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool has_flag(const struct fired *fault, unsigned flags)
{
    return fault->event->detail & flags;
}

/* A fault that only delays, or that answers "not ready", is no failure. */
static inline bool is_failure(const struct fired *fault)
{
    return has_flag(fault, FAULT_KILLS) ||
           (fault->event->code != 0 && !function_says_pending(fault->function, fault->event->code));
}

/* Whether leaving out a call of `function` leaves out part of the program's job. */
static inline bool is_substantial(const struct function *function)
{
    return function_does_work(function) || function->acquires;
}

/* Why a failure of this call needs no answer, or NULL. */
const char *evidence_excuse(const struct evidence *evidence, const struct fired *fault);
