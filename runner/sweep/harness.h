/* What all the runs of one command share, in a sweep and in chaos runs. */
#pragma once

#include "engine/suite.h"
#include "judge/judge.h"
#include "model/policy.h"
#include "sweep/plan.h"

enum engine_choice { ENGINE_CHOICE_AUTO, ENGINE_CHOICE_RESTART, ENGINE_CHOICE_FORK };

struct sweep_options {
    enum engine_choice engine;
    struct plan_options plan;
    const struct policy *policy;
    struct expectations expectations;
    unsigned jobs;    /* 0 to suit the device */
    double budget_s;  /* 0 for none */
    double timeout_s; /* 0 to work it out from the clean run */
};

struct harness {
    const struct sweep_options *options;
    struct sweep *sweep;
    struct symbols *symbols;
    GHashTable *tried; /* for the plans */
    struct baseline *baseline;
    struct batch batch; /* its subject, jobs, limits and deadline */
};

/* For each command of `suite`: makes the clean runs, adds them to `sweep`, and has `work` make the
 * other runs. An interrupt is no failure, but a gap. */
[[nodiscard]] bool harness_each(struct suite *suite, const struct sweep_options *options,
                                struct sweep *sweep,
                                bool (*work)(const struct harness *, void *data, struct error *),
                                void *data, struct error *err);

/* Makes the plan for the current command. */
struct plan harness_plan(const struct harness *harness);

/* For a second run of what has been seen once: it runs alone, with more time. */
struct batch harness_confirming(const struct harness *harness);

/* Makes a note of the finding at `index`, which did not repeat. */
void trial_withdraw_finding(struct trial *trial, unsigned index);

/* For a trial whose findings did not repeat: they become notes. Takes over `reason`. */
void trial_withdraw(struct trial *trial, char *reason);

/* Adds a gap for what an interrupt or the budget has left undone. `what` follows its cause. */
void sweep_add_cut(struct sweep *sweep, const char *what);
