/* Check macros in C: open two libraries' resources, and on failure release what was acquired.
 *
 *     gpufault run --spec cublasCreate -- ./workspace
 */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gpufault/check.h>

#include <stdio.h>
#include <stdlib.h>

struct workspace {
    void *buffer;
    cublasHandle_t blas;
};

/* On failure holds nothing, and gf_last_failure() says why. */
static bool workspace_open(struct workspace *workspace, size_t size)
{
    GF_CHECK_RETURN(false, cudaMalloc(&workspace->buffer, size));
    GF_CHECK_GOTO(release_buffer, cublasCreate(&workspace->blas));
    return true;

release_buffer:
    GF_CHECK_LOG(cudaFree(workspace->buffer));
    return false;
}

/* Releases everything whatever fails, and keeps the first failure. */
static bool workspace_close(struct workspace *workspace, struct gf_failure *first)
{
    GF_CHECK_INTO(first, cublasDestroy(workspace->blas));
    GF_CHECK_INTO(first, cudaFree(workspace->buffer));
    return first->code == 0;
}

int main(void)
{
    struct workspace workspace;
    struct gf_failure failure = {};

    gf_set_description("example 05");
    if (!workspace_open(&workspace, 1 << 20)) {
        printf("cannot open the workspace: %s\n", gf_last_failure()->name);
        return EXIT_FAILURE;
    }
    if (!workspace_close(&workspace, &failure)) {
        printf("cannot close the workspace: %s\n", failure.name);
        return EXIT_FAILURE;
    }
    puts("opened and closed");
    return EXIT_SUCCESS;
}
