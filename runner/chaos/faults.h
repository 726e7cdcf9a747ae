/* The faults that one run took, and rules that inject some of them again. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Of a run with more, only these first ones are read. */
constexpr int FAULT_LIMIT = 2000;

/* Strings are interned. */
struct logged_fault {
    const char *function, *error_name;
    int error;
    const char *selector, *tail; /* its rule is selector:number, and then tail */
    uint64_t number;
    const char *process;
    int pid;
    uint64_t site;
    GPtrArray *stack; /* borrowed; NULL until someone fills it */
};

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
