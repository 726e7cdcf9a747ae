// Runs the scenario that its argument names against the stand-in libraries, and prints the outcome.
#include "mock_vendor.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <string>

#include <dlfcn.h>
#include <execinfo.h>

static void pass_arguments()
{
    long words[13];
    float floats[2];
    double doubles[2];
    UniqueId id, seen;

    std::printf("%d", cublasSgemm_v2(words, 1, 2, 3, 4, 5, 6, 7L << 40, -8, 9, 10, 11, 12, 13));
    for (long word : words)
        std::printf(" %ld", word);
    std::printf(" %d", curandGenerateNormal(nullptr, floats, 5, 1.5F, -2.25F));
    std::printf(" %d", curandGenerateNormalDouble(nullptr, doubles, 6, 1e300, -0.125));
    std::printf(" %g %g %g %g", floats[0], floats[1], doubles[0], doubles[1]);
    std::iota(std::begin(id.bytes), std::end(id.bytes), 1);
    std::printf(" %d", ncclCommInitRank(&seen, 4, id, 3));
    std::printf(" %s\n", std::memcmp(&id, &seen, sizeof id) == 0 ? "same" : "changed");
}

static void throw_through()
{
    mock_callback = [] { throw std::runtime_error("caught"); };
    try {
        cublasSetStream_v2(nullptr, nullptr);
    } catch (const std::runtime_error &error) {
        std::puts(error.what());
    }
    mock_callback = nullptr;
}

static void find_main()
{
    void *frames[64];
    int count = backtrace(frames, 64);

    std::puts(std::any_of(frames, frames + count,
                          [](void *frame) {
                              Dl_info place;

                              return dladdr(frame, &place) && place.dli_sname &&
                                     std::strcmp(place.dli_sname, "main") == 0;
                          })
                  ? "main"
                  : "lost");
}

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        const std::string scenario = argv[index];

        mock_callback = scenario == "backtrace" ? find_main : nullptr;
        if (scenario == "arguments")
            pass_arguments();
        else if (scenario == "throw")
            throw_through();
        else if (scenario == "backtrace")
            cublasSetStream_v2(nullptr, nullptr);
        else if (scenario == "jump")
            std::printf("%d\n", cublasSetMathMode(nullptr, 0));
        else if (scenario == "thread")
            std::printf("%d\n", cublasSetPointerMode_v2(nullptr, 0));
        else
            std::printf("%d\n", cublasSetStream_v2(nullptr, nullptr));
    }
}
