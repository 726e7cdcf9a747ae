#include "state/adoption.h"

#include "simulator.h"

#include <stdatomic.h>

static bool has_begun;
static atomic_bool has_missed;
static _Atomic(const char *) cause;

void adoption_begin(void)
{
    has_begun = true;
}

bool adoption_has_begun(void)
{
    return has_begun;
}

void adoption_miss(void)
{
    if (has_begun)
        has_missed = true;
}

void adoption_blame(const struct function *function)
{
    if (has_missed && !cause)
        cause = function_name(function);
}

const char *simulator_missed_data(void)
{
    return cause;
}
