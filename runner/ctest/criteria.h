/* The properties by which CTest decides whether a test has passed. */
#pragma once

#include <glib.h>
#include <jansson.h>

enum test_verdict { TEST_UNKNOWN, TEST_PASSED, TEST_FAILED, TEST_SKIPPED };

struct criteria {
    GPtrArray *pass, *fail, *skip; /* GRegex */
    int skip_status;               /* negative if there is none */
    bool will_fail;
    double timeout_s; /* 0 for none */
};

/* `test` is an element of `ctest --show-only=json-v1`. */
json_t *test_property(json_t *test, const char *name);
struct criteria *criteria_new(json_t *test);
void criteria_free(struct criteria *criteria);

enum test_verdict criteria_apply(const struct criteria *criteria, int exit_status, int signal,
                                 const char *output);
