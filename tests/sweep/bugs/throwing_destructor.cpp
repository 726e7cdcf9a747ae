/* A destructor releases with a check that throws. */
#include "work.h"

struct Event {
    cudaEvent_t handle = nullptr;

    Event() { throw_on(cudaEventCreate(&handle)); }
    ~Event() // NOLINT(bugprone-exception-escape)
    {
#if FIXED
        failed(cudaEventDestroy(handle));
#else
        throw_on(cudaEventDestroy(handle)); /* shows: terminated */
#endif
    }
};

/* An exception that nobody catches is an abort on purpose, and no finding. */
int main() // NOLINT(bugprone-exception-escape)
{
    Event event;
}
