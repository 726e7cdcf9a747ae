/* Writes its failures to a log file, and nothing to the terminal. */
#include "work.h"

int main(void)
{
    FILE *log = fopen("service.log", "a");
    void *values;

    if (!log)
        return 2;

    bool is_done =
        cudaMalloc(&values, BYTES) == cudaSuccess && cudaMemset(values, 0, BYTES) == cudaSuccess;

    fputs(is_done ? "all is well\n" : "the GPU failed\n", log);
    fclose(log);
    return !is_done;
}
