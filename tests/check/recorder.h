/* A handler that keeps what it is given, for the tests of the check macros in C and C++. */
#pragma once

#include <gpufault/check.h>

static int reports;
static struct gf_failure reported;

static inline void record(const struct gf_failure *failure)
{
    reports++;
    reported = *failure;
}

static inline void start_recording(void)
{
    reports = 0;
    gf_set_context(nullptr);
    gf_set_handler(record);
}
