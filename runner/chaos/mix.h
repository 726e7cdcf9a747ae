/* The rules of a set of chaos runs that was given none. No one chance suits every bug: a low one
 * gets deep into a run, and a high one fails a fallback just after the call that it stands in for.
 * So the runs take turns at several, each scaled to how many calls the clean run made. */
#pragma once

#include "recording/recordings.h"

/* Returns the specs, none if `clean` has no call to fail. Free them with g_strfreev(). */
char **mix_for(const struct recordings *clean);
