/* A crash handler, installed late, turns the crash into an exit status. */
#include "work.h"

#include <signal.h>
#include <unistd.h>

static void on_crash(int)
{
    _exit(3);
}

int main(void)
{
    volatile char *host = nullptr;

    must(cudaSetDevice(0));
    signal(SIGSEGV, on_crash);
    if (failed(cudaMallocHost((void **)&host, BYTES)) && FIXED) /* shows: crashed */
        return 1;
    host[0] = 1;
    return 0;
}
