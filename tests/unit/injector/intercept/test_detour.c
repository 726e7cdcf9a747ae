#include "unit.h"

#include "intercept/patch.h"

#include <string.h>
#include <sys/mman.h>

constexpr int DATA_OFFSET = 0x40;

/* Functions of one int. The byte at DATA_OFFSET is 9, and at 0x20 is `mov $5, %eax; ret`. */
static const struct {
    uint8_t code[16];
    int argument, result;
    const char *problem;
} prologues[] = {
    /* push %rbp; mov %rsp,%rbp; mov %edi,%eax; pop %rbp; ret */
    {{0x55, 0x48, 0x89, 0xe5, 0x89, 0xf8, 0x5d, 0xc3}, 3, 3, nullptr},
    /* mov data(%rip),%eax; ret */
    {{0x8b, 0x05, DATA_OFFSET - 6, 0, 0, 0, 0xc3}, 0, 9, nullptr},
    /* imul $2,data(%rip),%eax; ret */
    {{0x6b, 0x05, DATA_OFFSET - 7, 0, 0, 0, 2, 0xc3}, 0, 18, nullptr},
    /* test %edi,%edi; je 0x20; mov %edi,%eax; ret: taken, and not taken */
    {{0x85, 0xff, 0x74, 0x1c, 0x89, 0xf8, 0xc3}, 0, 5, nullptr},
    {{0x85, 0xff, 0x74, 0x1c, 0x89, 0xf8, 0xc3}, 7, 7, nullptr},
    /* jmp 0x20, and padding */
    {{0xeb, 0x1e, 0x90, 0xcc, 0xcc}, 0, 5, nullptr},
    /* push %rdx; call 0x20; inc %eax; pop %rdx; ret */
    {{0x52, 0xe8, 0x1a, 0, 0, 0, 0xff, 0xc0, 0x5a, 0xc3}, 0, 6, nullptr},
    /* xor %eax,%eax; ret; and another function at once */
    {{0x31, 0xc0, 0xc3, 0x55, 0x5d, 0xc3}, 0, 0, "shorter than a jump"},
    /* 1: dec %edi; jnz 1b; mov %edi,%eax; ret */
    {{0xff, 0xcf, 0x75, 0xfc, 0x89, 0xf8, 0xc3}, 2, 0, "into its own first bytes"},
};

static int diverted(void)
{
    return -1;
}

START_TEST(function_runs_as_before_and_is_diverted_if_it_can_be)
{
    uint8_t *page = // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec)
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int (*function)(int) = (int (*)(int))page;
    struct entry entry = {.address = page};

    memcpy(page, prologues[_i].code, sizeof prologues[_i].code);
    memcpy(page + 0x20, (const uint8_t[]){0xb8, 5, 0, 0, 0, 0xc3}, 6);
    page[DATA_OFFSET] = 9;

    struct patch patch = patch_apply(&entry, 1);

    ck_assert_int_eq(function(prologues[_i].argument), prologues[_i].result);
    ck_assert(patch_is_in_place(&patch, &entry) == !prologues[_i].problem);
    if (prologues[_i].problem) {
        ck_assert_ptr_nonnull(strstr(entry.problem, prologues[_i].problem));
        return;
    }
    entry.hook.handler = (void (*)(void))diverted;
    ck_assert_int_eq(function(0), -1);
}
END_TEST

/* In pages from the function. Large libraries leave only such small gaps between them. */
static const long gaps[] = {-3, 25001, -400001, 400001};

START_TEST(one_free_page_within_reach_is_enough)
{
    const long page_bytes = 4096, half_bytes = 3L << 30;
    uint8_t *taken = mmap(nullptr, 2 * half_bytes, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct entry entry = {.address = taken + half_bytes};

    ck_assert_int_eq(mprotect(entry.address, page_bytes, PROT_READ | PROT_WRITE), 0);
    memcpy(entry.address, prologues[1].code, sizeof prologues[1].code);
    entry.address[DATA_OFFSET] = 9;
    ck_assert_ptr_null(patch_apply(&entry, 1).detours);
    munmap(entry.address + gaps[_i] * page_bytes, page_bytes);
    ck_assert_ptr_eq(patch_apply(&entry, 1).detours, entry.address + gaps[_i] * page_bytes);
    ck_assert_ptr_null(entry.problem);
    ck_assert_int_eq(((int (*)(void))entry.address)(), 9);
}
END_TEST

START_TEST(a_diversion_that_cannot_be_made_says_why_and_changes_nothing)
{
    uint8_t *page = // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec)
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct entry entry = {};

    memcpy(page, (const uint8_t[]){0x31, 0xc0, 0xc3, 0x55, 0x5d, 0xc3}, 6);
    ck_assert_str_eq(patch_divert(&entry, page, (void (*)(void))diverted),
                     "it is shorter than a jump");
    ck_assert_int_eq(((int (*)(void))page)(), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_diversion_that_cannot_be_made_says_why_and_changes_nothing);
    tcase_add_loop_test(tests, one_free_page_within_reach_is_enough, 0, sizeof gaps / sizeof *gaps);
    tcase_add_loop_test(tests, function_runs_as_before_and_is_diverted_if_it_can_be, 0,
                        sizeof prologues / sizeof *prologues);
}
