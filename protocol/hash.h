/* Hashes whose values are the same in every run and release, because seeds depend on them. */
#pragma once

#include <stdint.h>

/* SplitMix64's output for the `index`th step from `state`. */
static inline uint64_t hash_step(uint64_t state, uint64_t index)
{
    uint64_t value = state + (index + 1) * 0x9e3779b97f4a7c15;

    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline uint64_t hash_text(uint64_t state, const char *text)
{
    for (; *text; text++)
        state = hash_step(state, (unsigned char)*text);
    return state;
}
