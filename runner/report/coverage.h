/* Which lines of the program had their error path tried, and how that went. */
#pragma once

#include "model/model.h"

/* A line has the first of these that any of its sites has. */
enum coverage_state {
    COVERAGE_FINDING,
    COVERAGE_ACCEPTED,
    COVERAGE_UNJUDGED,
    COVERAGE_CLEAN,
    COVERAGE_UNTRIED,
    COVERAGE_UNREACHED,
    COVERAGE_STATE_COUNT
};

/* As JSON and the page's classes have them, and as people read them. Each list ends with NULL. */
extern const char *const coverage_state_names[];
extern const char *const coverage_state_labels[];

struct covered_site {
    const char *function;
    const GPtrArray *stack;
    const char *skipped;
    enum coverage_state state;
    bool judged;       /* in at least one trial */
    GPtrArray *trials; /* const struct trial */
};

/* A line with a GPU call or, without debug information, an instruction. */
struct covered_line {
    const struct frame *frame; /* NULL if there is no stack */
    const char *function;      /* the first GPU function that it calls */
    enum coverage_state state;
    bool tested;      /* a failure there was judged, and none is in doubt */
    bool counted;     /* in the totals */
    GPtrArray *sites; /* const struct covered_site */
};

struct coverage {
    GPtrArray *sites; /* struct covered_site; one that several tests reach is listed once */
    GPtrArray *lines; /* struct covered_line, by file and line */
    GHashTable *lines_of_trials; /* a trial, to a line that lists it */
    /* Whether the calls that no run reached are known. If so, only the lines of the user's
     * compiled code are counted; if not, no share can be given. */
    bool is_measured;
    unsigned counted, tested, states[COVERAGE_STATE_COUNT];
    unsigned sites_judged;
    const char *module_without_lines; /* one of the user's that makes GPU calls, or NULL */
};

/* `sweep` must outlive the coverage. */
void coverage_init(struct coverage *coverage, const struct sweep *sweep);
void coverage_clear(struct coverage *coverage);

/* Rounded down to a tenth, so that only all is 100. */
double coverage_percent(const struct coverage *coverage);

enum coverage_state trial_state(const struct trial *trial);
