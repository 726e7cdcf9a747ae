#include <stdio.h>

int cuInit(unsigned flags);
int cuMemAlloc_v2(void **block, size_t bytes);

int main(void)
{
    void *block;

    if (cuInit(0) == 0 && cuMemAlloc_v2(&block, 64) == 0)
        return 0;
    puts("the driver failed");
    return 1;
}
