/* A status of cuRAND is given to the runtime's text function. */
#include "work.h"

#include <curand.h>

int main(void)
{
    curandGenerator_t generator;
    int status =
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT); /* shows: misreported */

    if (status != CURAND_STATUS_SUCCESS) {
        fprintf(stderr, "error %d: %s\n", status, FIXED ? "cuRAND" : cudaGetErrorString(status));
        return 1;
    }
    curandDestroyGenerator(generator);
    return 0;
}
