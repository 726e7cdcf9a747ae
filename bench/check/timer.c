/* Prints the nanoseconds of one checked call that succeeds, for each of compare.py's FORMS. */
#include "forms.h"

#include <time.h>

#ifndef FORMS
#define FORMS FORM(GF_CHECK)
#endif

constexpr int CHECKS_PER_FUNCTION = 8;
constexpr int REPEATS = 20000;
constexpr int ROUNDS = 1000;

#define FORM(name) void run_##name##_0(void);
FORMS
#undef FORM

#define FORM(name) run_##name##_0,
static void (*const forms[])(void) = {FORMS};
constexpr int FORM_COUNT = sizeof forms / sizeof *forms;

cudaError_t succeed(int)
{
    return cudaSuccess;
}

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(void)
{
    double best_ns[FORM_COUNT] = {};

    /* The forms take turns and each keeps its best round, so other load affects them alike. */
    for (int round = 0; round < ROUNDS; round++) {
        for (int form = 0; form < FORM_COUNT; form++) {
            double start_ns = now_ns();

            for (int repeat = 0; repeat < REPEATS; repeat++)
                forms[form]();

            double taken_ns = now_ns() - start_ns;

            if (round == 0 || taken_ns < best_ns[form])
                best_ns[form] = taken_ns;
        }
    }
    for (int form = 0; form < FORM_COUNT; form++)
        printf("%f\n", best_ns[form] / REPEATS / CHECKS_PER_FUNCTION);
    return 0;
}
