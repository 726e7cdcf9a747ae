/* Writes down what the program does, for a sweep to judge. recording.h describes the file.
 *
 * The hooks are called on the thread that makes the call, and pass over nested calls. They do
 * nothing until record_start() has succeeded in this process. */
#pragma once

#include "base/invocation.h"
#include "error.h"

/* Starts this process's recording in `folder`, and takes stacks at exit and on fatal signals. A
 * forked child records nothing until it calls this again. The ledger must be told of calls too. */
[[nodiscard]] bool record_start(const char *folder, struct error *err);

/* As the injector is loaded into a process that will be recorded. */
void record_prepare(void);

/* For a forked trial, whose parent stands still: goes on in a recording of its own in `folder`. */
bool recording_move(const char *folder);

/* Before anything is decided about the call. Also for error-text and last-error functions. */
void record_call_begin(struct invocation *invocation);

/* As a fault fires, before any delay or hang. */
void record_fault(struct invocation *invocation, const struct fault *fault);

/* With what the program is about to get, once the outputs are written. Before or after
 * ledger_note(). */
void record_call_end(struct invocation *invocation, uint64_t result);

/* The check macros call this, through a weak reference, for each failure that they see. */
__attribute__((visibility("default"))) void gf_note_checked(const char *library, int code);
