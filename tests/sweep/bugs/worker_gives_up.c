/* One of two workers gives up, and nobody hears of it. */
#include "work.h"

#include <pthread.h>

static void *fill(void *values)
{
    if (failed(cudaMemset(values, 0, BYTES))) /* shows: exit-zero shows: dead-retry */
        return nullptr;
    must(cudaMemset(values, 1, BYTES));
    return values;
}

int main(void)
{
    void *values, *result;
    bool is_done = true;
    pthread_t thread;

    must(cudaMalloc(&values, BYTES));
    for (volatile int worker = 0; worker < 2; worker++) {
        pthread_create(&thread, nullptr, fill, values);
        pthread_join(thread, &result);
        is_done &= result != nullptr;
    }
    if (is_done)
        puts("both are filled");
    return FIXED && !is_done;
}
