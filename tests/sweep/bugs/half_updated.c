/* A cache counts an event as made before its creation has succeeded. */
#include "work.h"

static cudaEvent_t events[2];
static int event_count;

static bool mark(int index)
{
    if (index >= event_count) {
        event_count += !FIXED;
        if (failed(cudaEventCreate(&events[index]))) /* shows: bad-handle */
            return false;
        event_count += FIXED;
    }
    must(cudaEventRecord(events[index], 0));
    return true;
}

int main(void)
{
    for (int index = 0; index < 2; index++)
        for (int tries = 1; !mark(index); tries++)
            if (tries == 2)
                return 1;
    return 0;
}
