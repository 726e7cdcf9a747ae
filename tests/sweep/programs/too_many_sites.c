/* Makes one call from 131,072 different stacks. */
#include "work.h"

static volatile int sides;

[[gnu::noinline]] static void descend(int depth) // NOLINT(misc-no-recursion)
{
    int device;

    if (depth == 0) {
        must(cudaGetDevice(&device));
        return;
    }
    descend(depth - 1);
    sides = 1;
    descend(depth - 1);
    sides = 2;
}

int main(void)
{
    descend(17);
    return 0;
}
