#include "fork/huge_pages.h"

#include "arch/system_call.h"
#include "base/mappings.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

constexpr int HUGE_PAGE_BYTES = 2 << 20;
constexpr int ADVICE_COLLAPSE = 25; /* MADV_COLLAPSE of Linux 6.1, which older headers lack */

/* A larger one is mostly a reservation, such as a sanitizer's, and would take long to look at. */
static const uintptr_t LARGEST_MAPPING_BYTES = 4UL << 30;

static bool is_all_in_use(uintptr_t start)
{
    unsigned char is_resident[HUGE_PAGE_BYTES / PAGE_BYTES];

    return mincore((void *)start, HUGE_PAGE_BYTES, is_resident) == 0 &&
           !memchr(is_resident, 0, sizeof is_resident);
}

static bool gather_in(const struct mapping *mapping, void *)
{
    if (!mapping->is_writable || mapping->is_shared ||
        mapping->end - mapping->start > LARGEST_MAPPING_BYTES)
        return true;
    for (uintptr_t start = roundup(mapping->start, HUGE_PAGE_BYTES);
         start + HUGE_PAGE_BYTES <= mapping->end; start += HUGE_PAGE_BYTES)
        if (is_all_in_use(start))
            madvise((void *)start, HUGE_PAGE_BYTES, ADVICE_COLLAPSE);
    return true;
}

void huge_pages_gather(void)
{
    mappings_each(gather_in, nullptr);
}
