/* A constructor promises not to throw, and allocates. */
#include "work.h"

struct Table {
    void *slots = nullptr;

    Table() noexcept(!FIXED) // NOLINT(bugprone-exception-escape)
    {
        throw_on(cudaMalloc(&slots, BYTES)); /* shows: terminated */
    }
    ~Table() { failed(cudaFree(slots)); }
};

int main()
{
    try {
        Table table;
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
