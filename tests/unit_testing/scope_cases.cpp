/* Runs the named steps inside a gf::fault_scope: scope_cases SPEC [STEP...]. */
#include <cuda_runtime_api.h>
#include <gpufault/fault_scope.h>

#include <string_view>

static void run_steps(char **steps)
{
    void *memory = nullptr;

    for (; *steps; steps++) {
        const std::string_view step = *steps;

        if (step == "allocate")
            std::printf("%d ", cudaMalloc(&memory, 256));
        else if (step == "read-error")
            cudaGetLastError();
        else if (step == "nest")
            const gf::fault_scope inner("cudaFree");
        else if (step == "throw")
            throw 1;
    }
}

int main(int, char **argv)
{
    const bool carries_on = std::getenv("CARRY_ON");
    const gf::fault_scope::reporter print = [](const char *text) { std::printf("[%s] ", text); };

    try {
        const gf::fault_scope scope(argv[1], GF_VERIFY_ALL,
                                    carries_on ? print : gf::fault_scope::end_process);

        run_steps(argv + 2);
    } catch (int) {
        std::printf("caught ");
    }

    void *memory = nullptr;

    std::printf("then %d", cudaMalloc(&memory, 256));
    return 0;
}
