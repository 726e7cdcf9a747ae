/* Follows what a program begins and must end: NCCL groups, stream captures, and switches of the
 * current device. Each is counted at the site that began it, as a resource is. */
#pragma once

#include "record/entries.h"

/* Forgets the captures of an earlier recording. */
void scopes_start(void);

void scopes_note(struct thread_state *thread, const struct call *call, struct site_record *site,
                 bool succeeded);
