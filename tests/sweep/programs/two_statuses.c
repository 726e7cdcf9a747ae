/* When cuRAND fails it prints the runtime's last error, and with an argument cuRAND's status too.
 */
#include "work.h"

#include <curand.h>

int main(int argc, char **argv)
{
    curandGenerator_t generator;
    int status = curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);

    if (status == CURAND_STATUS_SUCCESS)
        return 0;
    if (argc > 1)
        fprintf(stderr, "%s %d, ", argv[1], status);
    fprintf(stderr, "last error: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
}
