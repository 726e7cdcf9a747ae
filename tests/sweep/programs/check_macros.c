/* Uses gpufault's check macros, with nowhere for their messages to go. */
#include "work.h"

#include <gpufault/check.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    void *values;

    dup2(memfd_create("messages", 0), STDERR_FILENO);
    GF_CHECK_EXIT(cudaMalloc(&values, BYTES));
    GF_CHECK_LOG(cudaMemset(values, 0, BYTES));
    GF_CHECK_LOG(cudaFree(values));
    return 0;
}
