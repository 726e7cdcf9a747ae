/* The faults that one run took, and rules that inject some of them again. */
#pragma once

#include "recording/fault_log.h"

/* Of a run with more, only these first ones are read. */
constexpr int FAULT_LIMIT = 2000;

/* Returns the `struct logged_fault` that FAULT_SPEC caused, from the fault log at `path`. */
GArray *faults_read(const char *path);

/* Taking a fault away changes which call is the Nth, so there are several ways to aim the rest. */
enum aim {
    AIM_AT_SITES, /* at the first calls of their own sites */
    AIM_AS_LOGGED,
    AIM_EARLIER, /* as if each fault that was taken away had caused one more call: a retry */
    AIM_COUNT
};

struct fault_choice {
    const GArray *faults;
    unsigned skip_from, skip_to; /* indexes of those to leave out; `skip_to` itself stays */
    enum aim aim;
    bool names_processes;
};

/* Returns a spec on one line. Free it with g_free(). */
char *faults_spec(struct fault_choice choice);

/* Returns a spec that injects exactly the faults in `log`, or NULL after filling `err`. `name` is
 * for messages. Free the spec with g_free(). */
char *replay_spec(FILE *log, const char *name, struct error *err);
