/* The result of a sweep or a chaos session: the one model that every report is made from.
 *
 * Each object owns its strings (g_free), string lists (g_strfreev), stacks and arrays. Any string,
 * string list or stack may be NULL; the other arrays are made with their owner. Strings may hold
 * any bytes. To add a field, add it here and to its table in tables.c. */
#pragma once

#include "error.h"
#include "model/schema.h"
#include "model/stack.h"

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_NOT_REACHED,
    VERDICT_REPORTED,
    VERDICT_ABORTED,
    VERDICT_RECOVERED,
    VERDICT_IGNORED,
    VERDICT_CRASHED,
    VERDICT_TERMINATED,
    VERDICT_HUNG,
    VERDICT_UNPROVEN, /* it exited 0 after lost work, and has no result to compare */
    VERDICT_COUNT
};

enum finding_kind {
    FINDING_IGNORED,
    FINDING_EXIT_ZERO,
    FINDING_SILENT,
    FINDING_CRASHED,
    FINDING_TERMINATED,
    FINDING_HUNG,
    FINDING_LEAK,
    FINDING_STALE_ERROR,
    FINDING_BAD_HANDLE,
    FINDING_UNBALANCED,
    FINDING_MISREPORTED,
    FINDING_CHANGED_RESULT,
    FINDING_LASTING_DAMAGE,
    FINDING_DEAD_RETRY,
    FINDING_FORBIDDEN_EXIT,
    /* Verdicts that --fail-on forbids. The report makes these; the judge does not. */
    FINDING_ABORTED,
    FINDING_REPORTED,
    FINDING_RECOVERED,
    FINDING_NOT_REACHED,
    FINDING_INCONCLUSIVE,
    FINDING_UNPROVEN,
    /* A status that is no failure, such as "not ready", made the program fail. */
    FINDING_NORMAL_STATUS,
    FINDING_KIND_COUNT
};

enum engine { ENGINE_RESTART, ENGINE_FORK, ENGINE_COUNT };

/* Why a result covers less than the whole program. */
enum gap_kind {
    GAP_INTERRUPTED,      /* Ctrl-C or SIGTERM; partial, and never a pass */
    GAP_BUDGET,           /* the time budget ran out; partial */
    GAP_SHARD_MISSING,    /* partial, and never a pass */
    GAP_CLEAN_RUN_FAILED, /* so later sites were not reached */
    GAP_LIMIT,            /* more sites or resources than can be recorded */
    GAP_NOT_INTERCEPTED,  /* code that the injector could not reach; never a pass */
    GAP_OTHER,
    GAP_KIND_COUNT
};

enum mode { MODE_SWEEP, MODE_CHAOS, MODE_COUNT };

/* The words that reports and flags use, indexed by the enums above. Each list ends with NULL. */
extern const char *const verdict_names[];
extern const char *const finding_kind_names[];
extern const char *const engine_names[];
extern const char *const gap_kind_names[];
extern const char *const mode_names[];

/* Another place that explains a finding. */
struct location {
    char *message; /* "acquired here", "this frame is noexcept", "blocked here" */
    GPtrArray *stack;
    /* The fix belongs here rather than at the failed call. Findings of one kind that have the same
     * cause are shown once, whichever call failed. */
    bool is_cause;
};

struct finding {
    enum finding_kind kind;
    char *message;        /* what went wrong: lower case first, no full stop, no file or line */
    char *rule;           /* the id of the judge's rule that made it */
    char *advice;         /* replaces the general advice of its kind; written as `message` is */
    GPtrArray *locations; /* struct location */
    bool accepted;        /* set by the report, from the accepted-findings file */
    bool promoted;        /* set by the report: a finding only because of --strict or --fail-on */
};

/* What one rank of a multi-rank trial was doing at its end. */
struct rank_state {
    int rank;
    bool failed;      /* the fault was injected in this rank */
    char *state;      /* "exited with status 1", "waits", "finished" */
    char *waits_in;   /* the collective that it never left */
    GPtrArray *stack; /* where it waits */
    bool polled;      /* it asked for asynchronous errors */
    bool aborted;     /* it aborted its communicator */
};

/* One of the several faults of a chaos run. */
struct injected_fault {
    char *function;
    char *error;
    char *spec; /* the rule that injects this fault alone */
    char *site;
    GPtrArray *stack;
};

struct trial {
    char *function; /* the call that was made to fail */
    char *error;    /* the name of the status that it returned */
    char *spec;     /* FAULT_SPEC that repeats the trial; of a chaos run, the shrunk one */
    char *site;     /* id of the site */
    char *kind;     /* of trial, such as "stays-short"; NULL for one plain fault */
    char *test;     /* name of the clean run that it belongs to */
    int rank;       /* NO_RANK unless the fault was aimed at one */
    GPtrArray *stack;
    enum verdict verdict;
    char *rule;    /* the id of the judge's rule that gave the verdict */
    char *reason;  /* for the verdict, above all where it was not judged */
    bool accepted; /* set by the report: it was not judged, and the project has accepted that */
    enum engine engine;
    int exit_status;
    int signal; /* that ended it, or 0 */
    double duration_s;
    char *output;        /* an excerpt; see process_excerpt() */
    GPtrArray *findings; /* struct finding */
    GPtrArray *notes;    /* struct finding */
    GPtrArray *ranks;    /* struct rank_state */
    char *seed;          /* of a chaos run */
    int faults_fired;    /* in a chaos run, before shrinking */
    GPtrArray *faults;   /* struct injected_fault: those left after shrinking */
};

/* A site that a clean run reached, tried or not. Every shard lists them all. */
struct site {
    char *id;
    char *function;
    char *test;
    uint64_t calls;
    GPtrArray *stack;
    char *skipped; /* why it has no trial, where that was a choice */
};

/* A GPU call in the user's code, whether or not a run reached it. */
struct gpu_call {
    char *function;
    GPtrArray *stack; /* one frame */
    GPtrArray
        *sites; /* char *: ids of the sites that pass it unseen, as it was compiled to a jump */
};

/* A command, and how it ran with no fault. A sweep of a CTest suite has one for each test. */
struct clean_run {
    char *test; /* NULL unless it is a CTest test */
    char **command;
    char *directory; /* where it ran, if not the current folder */
    char *
        *environment; /* NAME=VALUE that the test adds; no sweep fills it, as it may hold secrets */
    char *suite, *config; /* the build folder and the configuration of a CTest test */
    char *device;         /* that it ran on, which a test may choose for itself */
    char *input;          /* the user's file on its standard input */
    int exit_status;
    int signal;
    double duration_s;
    uint64_t calls;
    char *output;
};

struct gap {
    enum gap_kind kind;
    char *message;
};

struct sweep {
    enum mode mode;
    char *device;      /* as --device takes it: "gpu", "sim" or "sim:N" */
    char *memory;      /* --memory, if given */
    char *random_spec; /* the rules of a chaos session */
    int shard;         /* from 1; 0 unless this is one shard */
    int shard_count;
    char *plan;          /* a digest of the whole plan: shards merge only if theirs are equal */
    bool narrowed;       /* flags chose some of the tests, sites or trials */
    char *changed_since; /* --changed-since, if given */
    double duration_s;
    GPtrArray *calls;      /* struct gpu_call */
    GPtrArray *clean_runs; /* struct clean_run */
    GPtrArray *sites;      /* struct site */
    GPtrArray *trials;     /* struct trial */
    GPtrArray *gaps;       /* struct gap */
    GPtrArray *unmodelled; /* char *: functions that the simulated device does not model */
};

struct sweep *sweep_new(void);
void sweep_free(struct sweep *sweep);

/* Hand a trial over with g_ptr_array_add(sweep->trials, trial). */
struct trial *trial_new(void);
struct trial *trial_copy(const struct trial *trial);
void trial_free(struct trial *trial);

/* Each of these adds an empty object to its owner and returns it to be filled. */
struct clean_run *sweep_add_clean_run(struct sweep *sweep);
struct site *sweep_add_site(struct sweep *sweep);
struct gpu_call *sweep_add_call(struct sweep *sweep);
struct rank_state *trial_add_rank(struct trial *trial);
struct injected_fault *trial_add_fault(struct trial *trial);

/* Adds to `list`, which is a trial's `findings` or `notes`. */
struct finding *finding_add(GPtrArray *list, enum finding_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Takes over the caller's reference to `stack`. */
struct location *finding_add_location(struct finding *finding, GPtrArray *stack,
                                      const char *message);

/* These two add nothing that is there already. */
void sweep_add_gap(struct sweep *sweep, enum gap_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void sweep_add_unmodelled(struct sweep *sweep, const char *function);

bool sweep_has_gap(const struct sweep *sweep, enum gap_kind kind);

/* Whether trials that were planned have not run. */
bool sweep_is_partial(const struct sweep *sweep);

/* Whether every site was tried and judged, so that a finding that is absent has been fixed. */
bool sweep_covers_all(const struct sweep *sweep);

/* Whether the fault happened and its outcome is known. */
bool trial_was_judged(const struct trial *trial);

/* The location of `finding` that is its cause, or NULL if the failed call is. */
const struct location *finding_cause(const struct finding *finding);
