/* A set of the catalog's functions, and the first field of a rule, which selects one. */
#pragma once

#include "catalog.h"
#include "error.h"

struct function_set {
    uint64_t bits[(FUNCTION_COUNT + 63) / 64];
};

static inline bool function_set_has(const struct function_set *set, unsigned function)
{
    return set->bits[function / 64] >> function % 64 & 1;
}

static inline void function_set_add(struct function_set *set, unsigned function)
{
    set->bits[function / 64] |= 1ULL << function % 64;
}

static inline void function_set_remove(struct function_set *set, unsigned function)
{
    set->bits[function / 64] &= ~(1ULL << function % 64);
}

static inline void function_set_join(struct function_set *set, const struct function_set *other)
{
    for (size_t word = 0; word < sizeof set->bits / sizeof *set->bits; word++)
        set->bits[word] |= other->bits[word];
}

/* The first member that is at least `from`, or FUNCTION_COUNT. */
unsigned function_set_next(const struct function_set *set, unsigned from);

/* NOLINTBEGIN(bugprone-macro-parentheses): `function` is a name to declare. */
#define FOR_EACH_FUNCTION(function, set)                                                           \
    for (unsigned function = function_set_next(set, 0); (function) < FUNCTION_COUNT;               \
         (function) = function_set_next(set, (function) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds what `selector` names: a function, a glob, a class or a library, in any letter case.
 * Fails, with a suggestion, if it names nothing. */
[[nodiscard]] bool function_set_select(struct function_set *set, const char *selector,
                                       struct error *err);
