// Calls back through a header's wrapper, an inlined method and the standard library.
#include "wrapper.h"

#include <functional>

namespace solver
{
struct grid {
    __attribute__((always_inline)) int open(int (*call)()) { return forward(call) + 1; }
};
} // namespace solver

extern "C" int through_wrapper(int (*call)())
{
    return solver::grid().open(call) + 1;
}

extern "C" int through_library(int (*call)())
{
    return std::invoke(call) + 1;
}
