/* An object owns its memory, and the process ends before its destructor can run: at a later call
 * than the one that lost the context, or by an exception that is thrown again and never caught. */
#include "work.h"

struct Vector {
    void *data = nullptr;

    void assign()
    {
        try {
            throw_on(cudaMalloc(&data, BYTES));
            throw_on(cudaMemset(data, 0, BYTES));
        } catch (const std::exception &) {
            fputs("while assigning:\n", stderr);
            throw;
        }
        cudaStreamSynchronize(nullptr);
        throw_on(cudaGetLastError());
    }
    ~Vector() { cudaFree(data); }
};

static void fill(Vector &keys)
{
    try {
        keys.assign();
    } catch (const std::exception &) {
        fputs("while filling:\n", stderr);
        throw;
    }
}

int main() // NOLINT(bugprone-exception-escape)
{
    Vector keys;

    fill(keys);
    must(cudaMemset(keys.data, 1, BYTES));
}
