/* Finds the line to change, and whose it is. A place is a stack that starts at that line; the
 * caller frees it with g_ptr_array_unref(). */
#pragma once

#include "judge/evidence.h"

/* Whether a Python package made the call. All its calls for one line share a site. */
bool is_made_for_script(const struct evidence *evidence, const struct recording *process,
                        const struct site_record *site);

/* Where the status of a call that nobody read gets lost: past the wrappers that only return it. */
GPtrArray *place_that_drops_status(const struct evidence *evidence, const struct fired *fault);

/* Where a caller drops the result of a function that had read the status; or NULL. */
GPtrArray *place_that_drops_result(const struct evidence *evidence, const struct fired *fault);

/* Where the process called exit(), if that is the user's code and the clean run does not; or NULL.
 */
GPtrArray *place_of_exit(const struct evidence *evidence, const struct recording *process);

/* The name of the code at `place` if it is somebody else's, and otherwise NULL. It is interned. */
const char *foreign_name(const GPtrArray *place);
