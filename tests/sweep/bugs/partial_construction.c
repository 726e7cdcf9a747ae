/* The second step of a construction fails, and the first is not undone. */
#include "work.h"

struct solver {
    void *matrix;
    cudaStream_t stream;
};

static bool solver_open(struct solver *solver)
{
    if (failed(cudaMalloc(&solver->matrix, BYTES)))
        return false;
    if (failed(cudaStreamCreate(&solver->stream))) { /* shows: leak */
        if (FIXED)
            cudaFree(solver->matrix);
        return false;
    }
    return true;
}

int main(void)
{
    struct solver solver;

    if (!solver_open(&solver))
        return 1;
    cudaStreamDestroy(solver.stream);
    cudaFree(solver.matrix);
    return 0;
}
