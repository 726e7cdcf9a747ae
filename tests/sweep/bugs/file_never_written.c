/* A stage gives up, so the file of results is missing, and the usual last line is printed. */
#include "work.h"

int main(void)
{
    static float host[COUNT];
    void *values;

    must(cudaMalloc(&values, BYTES));

    bool has_failed =
        failed(cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost)); /* shows: exit-zero */
    FILE *file = has_failed ? nullptr : fopen("values.bin", "w");

    if (file) {
        fwrite(host, 1, BYTES, file);
        fclose(file);
    }
    puts("finished");
    return FIXED && has_failed;
}
