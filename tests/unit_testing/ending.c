/* Prints its later arguments and allocates twice. If that fails it ends as the first one says. */
#include <cuda_runtime_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "";
    void *first = nullptr, *second = nullptr;

    for (int index = 2; index < argc; index++)
        printf("<%s>", argv[index]);
    if (cudaMalloc(&first, 256) == cudaSuccess && cudaMalloc(&second, 256) == cudaSuccess) {
        cudaFree(first);
        cudaFree(second);
        return EXIT_SUCCESS;
    }
    if (strcmp(ending, "quietly") != 0)
        fputs("no memory\n", stderr);
    if (strcmp(ending, "abort") == 0)
        abort();
    if (strcmp(ending, "leak") != 0)
        cudaFree(first);
    return strcmp(ending, "134") == 0 ? 134 : 3;
}
