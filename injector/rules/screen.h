/* The quick way past rules with filters, and past several rules on one function.
 *
 * A screen remembers which of a symbol's rules a call passed, under a key made of all that their
 * filters look at. A later call with that key only takes a token from each of those rules, with no
 * lock. Whatever a screen does not know goes to the dispatcher, which teaches it. */
#pragma once

#include "rules/live_rule.h"

/* A function with more rules than this has no screen. */
constexpr int SCREEN_MAX_RULES = 16;

/* The rules that name a call's function, and a bit for each whose filters the call passed. */
struct screening {
    const struct live_rule *rules[SCREEN_MAX_RULES];
    unsigned rule_count, passed;
};

static inline void screening_add(struct screening *screening, const struct live_rule *live,
                                 bool passed)
{
    if (screening->rule_count < SCREEN_MAX_RULES) {
        screening->rules[screening->rule_count] = live;
        screening->passed |= (unsigned)passed << screening->rule_count;
    }
    screening->rule_count++;
}

/* Under the rules' lock. `device` is the thread's current one, if a rule asks for it. */
void screen_learn(const struct invocation *invocation, const struct screening *screening,
                  uint64_t device);

/* Whether a screen can serve these rules of the function. Call it with the rules locked. */
bool screen_suits(enum function_id function, unsigned options, unsigned rule_count);

/* When the rules change, and in a forked child. */
void screen_forget_all(void);

/* Adds the functions after which a filter among `options` may answer otherwise for the same key.
 * They must have no screen, and screen_note_call() must see their calls, nested or not. */
void screen_add_upsetting(struct function_set *functions, unsigned options);

bool screen_is_upset_by(enum function_id function);
void screen_note_call(enum function_id function);
