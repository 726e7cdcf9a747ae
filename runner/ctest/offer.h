/* How a test that CTest has started reaches the sweep that started CTest.
 *
 * CTest sets up the test's fixtures, resources, folder and environment, and starts `gpufault run`
 * in its place. That offers itself to the sweep, and waits while the sweep runs the test's command
 * as often as it needs to. */
#pragma once

#include "error.h"

#include <glib.h>

/* In the test. `sweep` is a process id. Returns whether the test is to be run for real. */
bool offer_make(const char *sweep);

/* In the sweep. Returns a socket that can be read when there is an offer, or -1. */
int offer_listen(struct error *err);

/* What the waiting process was started with. */
struct offer {
    int connection;
    pid_t pid;
    char **words, **environment;
    char *directory;
};

/* False if there was no offer after all. Otherwise offer_answer() must follow. */
bool offer_take(int listener, struct offer *offer);
void offer_answer(struct offer *offer, bool is_to_run);
