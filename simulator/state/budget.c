#include "state/budget.h"

#include "state/monitor.h"

#include <stdlib.h>
#include <string.h>

static const char VARIABLE[] = "FAULT_KERNEL_BUDGET";
constexpr int64_t DEFAULT_INSTRUCTIONS = 4'000'000'000;

static bool is_switched_off;
static int64_t granted, left;

void budget_start(bool runs_kernels)
{
    is_switched_off = !runs_kernels;
}

int64_t *budget_left(void)
{
    if (granted)
        return &left;

    const char *text = secure_getenv(VARIABLE);
    char *end = nullptr;
    double asked = text && *text ? strtod(text, &end) : (double)DEFAULT_INSTRUCTIONS;

    if ((end && end[strspn(end, " \t\r\n")]) || !(asked >= 1 && asked <= 1e18))
        monitor_stop("cannot take %s=%s: give a number of warp instructions, such as 2e10",
                     VARIABLE, text);
    left = granted = (int64_t)asked;
    return &left;
}

bool budget_is_spent(void)
{
    return is_switched_off || *budget_left() <= 0;
}

const struct cause *budget_refusal(const char *work)
{
    if (is_switched_off)
        return cause_of(REASON_SWITCHED_OFF, "kernels are off, so %s was not run", work);
    return cause_of(
        REASON_BUDGET,
        "the budget of %.3g warp instructions ran out before the end of %s; %s raises it",
        (double)granted, work, VARIABLE);
}
