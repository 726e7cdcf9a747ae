/* A macro has its call in the test and in the message. */
#include "work.h"

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t status = (call);                                                               \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "error: %s\n", cudaGetErrorString(FIXED ? status : (call)));           \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

int main(void)
{
    void *values;

    CHECK(cudaMalloc(&values, BYTES)); /* shows: misreported */
    cudaFree(values);
    return 0;
}
