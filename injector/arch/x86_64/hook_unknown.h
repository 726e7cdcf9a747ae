/* The handler for a function whose parameters are not known. */
#pragma once

struct hook;

/* Calls hook_unknown_called(), and jumps to the original with every argument as it was. */
void hook_unknown(void);

/* Defined by the injector. */
void hook_unknown_called(struct hook *hook, const void *return_address);
