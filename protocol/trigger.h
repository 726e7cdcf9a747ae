/* The `when` of a rule: which of its matching calls, numbered from 1, are selected. */
#pragma once

#include "error.h"

#include <stddef.h>
#include <stdint.h>

enum trigger_kind { TRIGGER_RANGE, TRIGGER_LIST, TRIGGER_RANDOM };

struct trigger {
    enum trigger_kind kind;
    uint64_t first, last, step; /* a range; `first` is also set for the other kinds */
    uint64_t *numbers;          /* a list, ascending; owned */
    size_t number_count;
    uint64_t threshold; /* at random: a call is selected when its draw is at most this */
};

struct trigger trigger_once(uint64_t number);

/* Whether `text` is meant as a `when`, right or wrong. */
bool trigger_resembles(const char *text);

/* `text` has no spaces. On success free with trigger_free(). */
[[nodiscard]] bool trigger_parse(struct trigger *trigger, const char *text, struct error *err);
void trigger_free(struct trigger *trigger);

/* `stream` seeds the draws of a random trigger. */
bool trigger_selects(const struct trigger *trigger, uint64_t stream, uint64_t number);

/* A number above `number` such that none between the two is selected. */
uint64_t trigger_quiet_until(const struct trigger *trigger, uint64_t stream, uint64_t number);
