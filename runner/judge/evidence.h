/* What the parts of the judge share while they work on one run. */
#pragma once

#include "engine/baseline.h"

/* The first fault at one site of one process. */
struct fired {
    const struct recording *process;
    const struct event_record *event;
    const struct site_record *site;
    const struct function *function;
};

/* How the run's GPU calls compare with the clean run's. */
struct call_difference {
    bool is_same;   /* the same calls, as often */
    bool lost_work; /* some work or acquisition was left out */
    bool resumed;   /* work was put on the device after the fault */
};

struct evidence {
    const struct baseline *baseline;
    const struct outcome *outcome;
    struct symbols *symbols;
    struct trial *trial;
    GArray *faults; /* struct fired; within a process, oldest first */
    struct call_difference calls;
    struct output_change output;
};

static inline const struct fired *evidence_fault(const struct evidence *evidence, unsigned index)
{
    return &g_array_index(evidence->faults, struct fired, index);
}

/* A fault that only delays, or that answers "not ready", is no failure. */
static inline bool is_failure(const struct fired *fault)
{
    return fault->event->code != 0 && !function_says_pending(fault->function, fault->event->code);
}

/* Gives `finding` the stack of a site of `process`, unless `site` is NULL. */
void evidence_point_at(const struct evidence *evidence, struct finding *finding,
                       const struct recording *process, const struct site_record *site,
                       const char *message, bool is_cause);

/* Says which fault `finding` is about, if that is not the trial's first. */
void evidence_point_at_fault(const struct evidence *evidence, struct finding *finding,
                             const struct fired *fault);

void evidence_decide(struct evidence *evidence, enum verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether `frame` is in the C++ runtime's shared library. */
bool is_in_cxx_runtime(const struct recording *process, const struct recorded_frame *frame);

/* Whether leaving out a call of `function` leaves out part of the program's job. */
static inline bool is_substantial(const struct function *function)
{
    return function_does_work(function) || function->acquires;
}

/* Decides hung, crashed or terminated, and returns whether it was one of those. */
bool crash_rules_apply(struct evidence *evidence);

/* Decides among the other verdicts. */
void exit_rules_apply(struct evidence *evidence);

/* These add findings and notes. The first two need the verdict. */
void judge_resources(struct evidence *evidence);
void judge_stale_errors(struct evidence *evidence);
void judge_error_texts(struct evidence *evidence);
void judge_handles(struct evidence *evidence);

/* Says what each rank was doing at the end. */
void judge_ranks(struct evidence *evidence);

/* The thread of `process` that is most to do with a hang, or NULL if none is left. */
const struct thread_record *evidence_waiting_thread(const struct evidence *evidence,
                                                    const struct recording *process);

/* Whether the function that made both `acquiring`'s and the faulted call has returned since, and
 * is not main(). Sets `*name`, to NULL if the function has none. */
bool handed_back(const struct evidence *evidence, const struct fired *fault,
                 const struct site_record *acquiring, const char **name);
