/* Counts each switch of the current device at the site that made it, as a resource is counted,
 * and follows how deep the stack of contexts is. */
#pragma once

#include "record/entries.h"

void device_switches_note(struct thread_state *thread, const struct call *call,
                          struct site_record *site, bool succeeded);
