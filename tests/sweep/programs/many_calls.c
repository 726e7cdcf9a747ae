/* Makes as many rounds of calls from 100 sites as its argument says, and prints what that cost. */
#include "work.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define TEN(call) call, call, call, call, call, call, call, call, call, call

static long recording_bytes(void)
{
    char pattern[4096];
    struct stat file = {};
    glob_t found;

    snprintf(pattern, sizeof pattern, "%s/*", getenv("FAULT_RECORD"));
    if (glob(pattern, 0, nullptr, &found) == 0)
        stat(found.gl_pathv[0], &file);
    globfree(&found);
    return file.st_size;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], nullptr, 10) : 1;
    struct rusage usage;
    cudaEvent_t event;

    for (long round = 0; round < rounds; round++) {
        TEN((must(cudaEventCreate(&event)), must(cudaEventDestroy(event))));
        TEN((must(cudaSetDevice(0)), must(cudaSetDevice(0)), must(cudaSetDevice(0)),
             must(cudaSetDevice(0)), must(cudaSetDevice(0)), must(cudaSetDevice(0)),
             must(cudaSetDevice(0)), must(cudaSetDevice(0))));
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %ld\n", usage.ru_maxrss, recording_bytes());
    return 0;
}
