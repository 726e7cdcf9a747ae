/* The device beneath the injector: the vendor's own code, or the simulator. */
#pragma once

#include "base/invocation.h"
#include "intercept/module.h"

void device_start(void);
void device_note_module(const struct module *module);

/* Settles what `auto` means here. It may load the driver and ask it, so no lock may be held.
 * Returns false during that question, which must reach the driver untouched. */
bool device_choose(void);

/* False until it is settled. */
bool device_is_simulated(void);

/* True until it is settled otherwise. */
bool device_may_be_simulated(void);

/* NULL while the driver is not loaded. */
const struct module *device_driver(void);

/* From now on the device is simulated, and `call` stands in for device_call(). */
void device_replace(uint64_t (*call)(struct invocation *));

/* Makes the call for real. */
uint64_t device_call(struct invocation *invocation);

/* Calls a function that takes only integers and pointers: the driver's, or else `module`'s own.
 * Returns its status, or -1 if there is no such function. */
int device_ask(const struct module *module, enum function_id function, const uint64_t *arguments,
               size_t count);

#define DEVICE_ASK(module, function, ...)                                                          \
    device_ask(module, function, (const uint64_t[]){__VA_ARGS__},                                  \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* The calling thread's current device, below DEVICE_LIMIT. Initialises nothing. */
int device_current(void);

bool device_has_context(void);
