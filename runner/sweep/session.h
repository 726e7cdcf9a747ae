/* A whole sweep: for each command, the clean runs, the plan, the trials and their confirmation. */
#pragma once

#include "sweep/plan.h"
#include "sweep/suite.h"

enum engine_choice { ENGINE_CHOICE_AUTO, ENGINE_CHOICE_RESTART, ENGINE_CHOICE_FORK };

struct session_options {
    enum engine_choice engine;
    struct plan_options plan;
    unsigned jobs;    /* 0 to suit the device */
    double budget_s;  /* 0 for none */
    double timeout_s; /* 0 to work it out from the clean run */
};

/* How many runs at once suit `device`, which is as subject_device() gives it. */
unsigned session_default_jobs(const char *device);

/* Notes the device and the shard in `sweep`. */
void session_describe(const struct subject *first, const struct session_options *options,
                      struct sweep *sweep);

/* Says in `err` what a clean run that made no GPU call did instead, and returns false. */
bool session_explain_no_calls(const struct outcome *clean, struct error *err);

/* Fills `sweep`. Fails if there is nothing to judge. An interrupt is no failure, but a gap. */
[[nodiscard]] bool session_run(struct suite *suite, const struct session_options *options,
                               struct sweep *sweep, struct error *err);
