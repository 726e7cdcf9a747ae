/* A child is meant to crash, as in a death test, and does so with a fault too. */
#include "work.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    int status;

    if (fork() == 0) {
        void *values;

        if (!failed(cudaMalloc(&values, BYTES)))
            failed(cudaMemset(values, 0, BYTES));
        raise(SIGSEGV);
    }
    wait(&status);
    puts(WIFSIGNALED(status) ? "[  PASSED  ] 1 test." : "it did not die");
    return !WIFSIGNALED(status);
}
