/* Turns a fault log back into rules. */
#pragma once

#include "error.h"

#include <stdio.h>

/* Returns a spec that injects exactly the faults in `log`, or NULL after filling `err`. `name` is
 * for messages. Free the spec with g_free(). */
char *replay_spec(FILE *log, const char *name, struct error *err);
