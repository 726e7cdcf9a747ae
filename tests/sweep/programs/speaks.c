/* usage: WAY MESSAGE [GREETING]. Meets a failed copy in that way, with that message. */
#include "work.h"

#include <string.h>
#include <sys/random.h>

[[gnu::noinline]] static bool fetch(const char *way, int *sum)
{
    void *values;

    must(cudaMalloc(&values, BYTES));

    bool has_sum = cudaMemcpy(values, sum, sizeof *sum, cudaMemcpyHostToDevice) == cudaSuccess;

    if (has_sum || strcmp(way, "leak") != 0)
        cudaFree(values);
    return has_sum;
}

int main(int argc, char **argv)
{
    unsigned char id[12];
    int sum = 42;

    if (argc < 3 || getrandom(id, sizeof id, 0) != sizeof id)
        return 2;

    const char *way = argv[1];

    if (argc > 3) {
        printf("%s ", argv[3]);
        for (size_t index = 0; index < sizeof id; index++)
            printf(*argv[3] == 'r' ? "%02x" : "%c",
                   *argv[3] == 'r' ? id[index] : 'a' + id[index] % 26);
        putchar('\n');
    }
    for (int line = 0; strcmp(way, "long") == 0 && line < 10000; line++)
        printf("this is line %d of a long start\n", line);
    if (fetch(way, &sum)) {
        if (strcmp(way, "mute") != 0)
            printf("sum %d\n", sum);
        return 0;
    }
    if (strcmp(way, "silent") == 0 || strcmp(way, "long") == 0)
        return 1;
    if (strcmp(way, "wrong") == 0)
        return printf("sum nan\n") < 0;
    if (strcmp(way, "mute") == 0)
        return 0;
    fprintf(stderr, "%s\n", argv[2]);
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "fallback") == 0)
        printf("sum %d\n", sum);
    return strcmp(way, "leak") == 0 || strcmp(way, "report") == 0;
}
