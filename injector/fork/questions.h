/* A forked trial cannot ask the card about itself, but its parent can, and has nothing else to do.
 */
#pragma once

#include "base/invocation.h"

/* In the parent, before the fork. */
bool questions_open(void);

/* In the parent, after it. Answers until the trial has ended. */
void questions_answer(void);

/* In the trial. */
void questions_join(void);

/* Has the parent make a call with TRAIT_ASKS_CARD, and fills its outputs. False if that failed. */
bool questions_ask(const struct invocation *invocation);
