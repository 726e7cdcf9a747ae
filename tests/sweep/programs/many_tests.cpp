/* Three tests, laid out as GoogleTest's are, that reach one line of a library. */
#include "work.h"

[[gnu::noinline]] static void reserve()
{
    void *values;

    must(cudaMalloc(&values, BYTES));
    puts("reserved");
}

template <int number> struct Test {
    [[gnu::noinline]] void TestBody()
    {
        reserve();
        printf("test %d\n", number);
    }
};

int main()
{
    Test<1>().TestBody();
    Test<2>().TestBody();
    Test<3>().TestBody();
}
