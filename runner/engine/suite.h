/* The commands of a sweep, one after another: the user's own, or the tests of a CTest suite. CTest
 * itself starts those, so that fixtures, dependencies and resources are as it would have them. */
#pragma once

#include "engine/subject.h"
#include "model/model.h"

struct suite;

/* Takes over `subject`. */
struct suite *suite_of_one(struct subject *subject);

/* `pattern` and `config` may be NULL. NULL after filling `err`. */
struct suite *suite_of_ctest(const struct launch_options *launch, const char *build,
                             const char *pattern, const char *config, struct error *err);

/* Sets `*subject` to the next, which lasts until the next call, or to NULL after the last. */
[[nodiscard]] bool suite_next(struct suite *suite, const struct subject **subject,
                              struct error *err);

/* When the current subject must end, for the rest to have equal shares of the time until
 * `deadline_us`. 0 if that is 0. */
int64_t suite_share(const struct suite *suite, int64_t deadline_us);

/* After the last: adds a gap for the tests that CTest never started. */
void suite_report(const struct suite *suite, struct sweep *sweep);

void suite_free(struct suite *suite);
