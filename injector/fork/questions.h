/* A forked trial cannot ask the card about itself, but its host can, and has nothing else to do. */
#pragma once

#include "invocation.h"

/* In the host, before the fork. */
bool questions_open(void);

/* In the host, after it. Answers until the trial has ended. */
void questions_answer(void);

/* In the trial. */
void questions_join(void);

/* Has the host make a call with TRAIT_ASKS_CARD, and fills its outputs. False if that failed. */
bool questions_ask(const struct invocation *invocation);
