// A small solver that works, and whose every call seems to be checked. It has two bugs that only a
// failure shows. Find them with:
//
//   gpufault sweep -- ./solver
//
// Built with FIXED, it has neither.
#include <cstdio>

struct Solver {
    float *field;
    float *next;
};

constexpr int cells = 256;
constexpr size_t bytes = cells * sizeof(float);

static __global__ void relax(const float *field, float *next)
{
    unsigned cell = threadIdx.x;

    next[cell] = (field[(cell + cells - 1) % cells] + field[(cell + 1) % cells]) / 2 + 1;
}

static cudaError_t solver_open(Solver *solver)
{
    cudaError_t status = cudaMalloc(&solver->field, bytes);

    if (status != cudaSuccess)
        return status;
    status = cudaMalloc(&solver->next, bytes);
#ifdef FIXED
    if (status != cudaSuccess)
        cudaFree(solver->field);
#endif
    return status;
}

static cudaError_t solver_step(const Solver *solver, float *result)
{
    cudaError_t status = cudaMemset(solver->field, 0, bytes);

    if (status != cudaSuccess)
        return status;
    relax<<<1, cells>>>(solver->field, solver->next);
#ifdef FIXED
    status = cudaGetLastError();
    if (status != cudaSuccess)
        return status;
#endif
    return cudaMemcpy(result, solver->next, bytes, cudaMemcpyDeviceToHost);
}

static void solver_close(const Solver *solver)
{
    cudaFree(solver->next);
    cudaFree(solver->field);
}

int main()
{
    static float result[cells];
    Solver solver;
    cudaError_t status = solver_open(&solver);

    if (status == cudaSuccess) {
        status = solver_step(&solver, result);
        solver_close(&solver);
    }
    if (status != cudaSuccess) {
        fprintf(stderr, "solver: %s\n", cudaGetErrorString(status));
        return 1;
    }
    printf("first cell: %g\n", result[0]);
    return 0;
}
