// bench_calls WORK THREADS CALLS: prints the processor time of one call, in nanoseconds.
//
// WORK is `version`, which needs no device, `device` or `launch`. With "+libfiu" after it, each
// call is preceded by libfiu's check of a failure point that is enabled and does not fire.
#include <cuda_runtime.h>
#include <curand.h>

#ifdef FIU_ENABLE
#include <fiu-control.h>
#include <fiu.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

__global__ void nothing() {}

static int version()
{
    int number;

    return curandGetVersion(&number);
}

static int device()
{
    int number;

    return cudaGetDevice(&number);
}

static int launch()
{
    nothing<<<1, 1>>>();
    return cudaGetLastError();
}

#ifdef FIU_ENABLE
static int (*checked_work)();

static int check_then_work()
{
    return fiu_fail("cuda/call") ? 1 : checked_work();
}
#endif

static double thread_time_ns()
{
    timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

static double best_of_rounds_ns(int (*work)(), long calls, bool needs_context)
{
    double best_ns = 1e18;

    if (needs_context)
        cudaFree(nullptr);
    for (int round = 0; round < 7; round++) {
        const double start_ns = thread_time_ns();

        for (long index = 0; index < calls; index++)
            if (work() != 0)
                std::exit(EXIT_FAILURE);
        best_ns = std::min(best_ns, (thread_time_ns() - start_ns) / static_cast<double>(calls));
    }
    return best_ns;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;

    const std::string name = argv[1];
    int (*work)() = name[0] == 'v' ? version : name[0] == 'd' ? device : launch;
    std::vector<double> times_ns(std::atoi(argv[2]));
    std::vector<std::thread> threads;

    if (name.find("+libfiu") != std::string::npos) {
#ifdef FIU_ENABLE
        fiu_init(0);
        fiu_enable_random("cuda/call", 1, nullptr, 0, 0);
        checked_work = work;
        work = check_then_work;
#else
        return 77;
#endif
    }
    threads.reserve(times_ns.size());
    for (double &time_ns : times_ns)
        threads.emplace_back(
            [&] { time_ns = best_of_rounds_ns(work, std::atol(argv[3]), name[0] != 'v'); });
    for (std::thread &thread : threads)
        thread.join();
    std::sort(times_ns.begin(), times_ns.end());
    std::printf("%.2f\n", times_ns[times_ns.size() / 2]);
}
