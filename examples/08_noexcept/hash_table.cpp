// Two allocations end this program with SIGABRT when they fail. A sweep tells them apart:
//
//   gpufault sweep -- ./hash_table
//
// The first is `terminated`, a finding: its exception meets a noexcept constructor, and so never
// reaches the handler that was written for it. The second is `aborted`, and no finding: an
// exception that nobody catches is one way to stop.
#include <cuda_runtime_api.h>
#include <gpufault/check.h>

#include <cstdio>
#include <memory>

using DeviceMemory = std::unique_ptr<void, cudaError_t (*)(void *)>;

static DeviceMemory allocate(size_t bytes)
{
    void *memory = nullptr;

    GF_CHECK_THROW(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
}

class HashTable
{
public:
    // NOLINTNEXTLINE(bugprone-exception-escape): the bug that this example is about
    explicit HashTable(size_t slot_count) noexcept : slots(allocate(slot_count * sizeof(long))) {}

private:
    DeviceMemory slots;
};

int main() // NOLINT(bugprone-exception-escape)
{
    try {
        HashTable table(1 << 20);
    } catch (const gf::error &error) {
        fprintf(stderr, "no room for the table: %s\n", error.what());
        return 1;
    }

    DeviceMemory keys = allocate(4096);

    puts("done");
    return 0;
}
