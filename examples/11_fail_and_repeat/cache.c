/* Fails an operation at each of its GPU calls and then repeats it in the same process. That finds
 * what a failed run never shows: a lock that was kept, or a cache that was half updated.
 *
 * Run with the argument keep-lock or half-update to plant one of those bugs. */
#include <cuda_runtime_api.h>
#include <gpufault/inject.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *planted = "";

/* The code under test: keeps one number on the device, and uploads it only when it changes. */
struct cache {
    pthread_mutex_t lock;
    void *device;
    int value;
    bool is_valid;
};

static bool upload(struct cache *cache, int value)
{
    if (!cache->device && cudaMalloc(&cache->device, sizeof value) != cudaSuccess)
        return false;
    cache->value = value;
    cache->is_valid = strcmp(planted, "half-update") == 0;
    if (cudaMemcpy(cache->device, &value, sizeof value, cudaMemcpyHostToDevice) != cudaSuccess)
        return false;
    cache->is_valid = true;
    return true;
}

static bool cache_put(struct cache *cache, int value)
{
    pthread_mutex_lock(&cache->lock);

    bool is_stored = (cache->is_valid && cache->value == value) || upload(cache, value);

    if (is_stored || strcmp(planted, "keep-lock") != 0)
        pthread_mutex_unlock(&cache->lock);
    return is_stored;
}

/* The test. Returns what is wrong, or NULL. */
static const char *fail_and_repeat(struct cache *cache, int value)
{
    int stored = 0;

    if (cache_put(cache, value) != (gf_fired() == 0))
        return "the result does not match the fault";
    if (pthread_mutex_trylock(&cache->lock) != 0)
        return "the lock was kept";
    pthread_mutex_unlock(&cache->lock);

    /* Only the first attempt is to fail. */
    gf_pause();

    bool is_repeated = cache_put(cache, value);

    cudaMemcpy(&stored, cache->device, sizeof stored, cudaMemcpyDeviceToHost);
    cudaFree(cache->device);
    gf_resume();
    return is_repeated && stored == value ? nullptr : "the cache is stale";
}

int main(int argc, char **argv)
{
    int value = 1000;

    if (argc > 1)
        planted = argv[1];
    GF_FOR_EACH_FAULT ("@runtime") {
        struct cache cache = {.lock = PTHREAD_MUTEX_INITIALIZER};
        const char *problem = fail_and_repeat(&cache, ++value);
        struct gf_fault fault;

        if (problem) {
            printf("after %s failed, %s\n", gf_fired_fault(0, &fault) ? fault.function : "nothing",
                   problem);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
