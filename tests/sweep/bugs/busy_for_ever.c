/* A failure leaves a flag set, and every later job is refused. */
#include "work.h"

static bool run_job(void *values)
{
    static bool is_busy;

    if (is_busy)
        return false;
    is_busy = true;

    bool is_done = !failed(cudaMemset(values, 0, BYTES)); /* shows: lasting-damage */

    is_busy = !is_done && !FIXED;
    return is_done;
}

int main(void)
{
    int refused = 0;
    void *values;

    must(cudaMalloc(&values, BYTES));
    for (int job = 0; job < 4; job++) {
        bool is_done = run_job(values);

        refused += !is_done;
        printf("job %d %s\n", job, is_done ? "is done" : "was refused");
    }
    return refused > 0;
}
