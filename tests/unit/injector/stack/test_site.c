#include "arch/caller_code.h"
#include "fake_call.h"
#include "stack/site.h"
#include "unit.h"

#include <alloca.h>
#include <pthread.h>

static volatile unsigned rounds = 3;

[[gnu::noinline]] static struct site *call(const char *name)
{
    struct invocation invocation = FAKE_INVOCATION(name);

    return site_of(&invocation);
}

[[gnu::noinline]] static struct site *wrapper(const char *name, size_t scratch_bytes)
{
    volatile char *scratch = alloca(scratch_bytes);

    scratch[0] = 0;

    struct site *site = call(name);

    KEEP_CALL();
    return site;
}

/* Each bit of `path` picks one of two calls, so that all stacks are alike but for those. */
[[gnu::noinline]] static struct site *descend(unsigned path, int depth)
{
    struct site *site;

    if (depth == 0) {
        site = call("cudaFree");
        KEEP_CALL();
    } else if (path & 1) { // NOLINT(bugprone-branch-clone)
        site = descend(path >> 1, depth - 1);
        KEEP_CALL();
    } else {
        site = descend(path >> 1, depth - 1);
        KEEP_CALL();
    }
    return site;
}

START_TEST(callers_of_one_wrapper_are_different_sites)
{
    struct site *first = wrapper("cudaMalloc", 16);
    struct site *second = wrapper("cudaMalloc", 16);
    const uintptr_t *first_frames, *second_frames;

    ck_assert_uint_ne(site_id(first), site_id(second));
    ck_assert_uint_eq(site_frames(first, &first_frames), site_frames(second, &second_frames));
    ck_assert_uint_eq(first_frames[0], second_frames[0]);
    ck_assert_uint_ne(first_frames[1], second_frames[1]);
}

START_TEST(a_site_holds_whatever_the_size_of_a_frame)
{
    struct site *sites[3] = {};

    for (unsigned round = 0; round < rounds; round++)
        sites[round] = wrapper("cudaMalloc", 16 + 512 * round);
    ck_assert(sites[0] == sites[1] && sites[1] == sites[2]);
}

constexpr int PATH_BITS = 10;
constexpr int PATH_COUNT = 1 << PATH_BITS;
constexpr int THREAD_COUNT = 4;

static void *visit_every_path(void *data)
{
    struct site **seen = data;

    for (unsigned index = 0; index < rounds * PATH_COUNT; index++) {
        struct site *site = descend(index % PATH_COUNT, PATH_BITS);

        if (seen[index % PATH_COUNT] && seen[index % PATH_COUNT] != site)
            return nullptr;
        seen[index % PATH_COUNT] = site;
    }
    return data;
}

START_TEST(threads_agree_on_sites_with_and_without_the_cache)
{
    static struct site *seen[THREAD_COUNT][PATH_COUNT];
    static bool is_taken[SITE_LIMIT];
    pthread_t threads[THREAD_COUNT];
    void *result;

    for (int index = 0; index < THREAD_COUNT; index++)
        pthread_create(&threads[index], nullptr, visit_every_path, seen[index]);
    for (int index = 0; index < THREAD_COUNT; index++) {
        pthread_join(threads[index], &result);
        ck_assert_ptr_nonnull(result);
        ck_assert_mem_eq(seen[index], seen[0], sizeof seen[0]);
    }
    for (int path = 0; path < PATH_COUNT; path++) {
        ck_assert(!is_taken[site_index(seen[0][path])]);
        is_taken[site_index(seen[0][path])] = true;
    }
}

START_TEST(sites_past_the_limit_have_no_id)
{
    struct site *last = nullptr;

    for (unsigned path = 0; path <= SITE_LIMIT; path++)
        last = descend(path, 17);
    ck_assert_uint_eq(site_id(last), 0);
    ck_assert_ptr_null(site_function(last));
}

#define CODE(...) ((uintptr_t)(const uint8_t[32]){__VA_ARGS__})

START_TEST(machine_code_shows_what_becomes_of_a_status)
{
    const uintptr_t returns = CODE(0x90, 0xc9, 0xc3);      /* nop; leave; ret */
    const uintptr_t tests = CODE(0x89, 0xc3, 0x85, 0xc0);  /* mov ebx,eax; test eax,eax */
    const uintptr_t clears = CODE(0x31, 0xc0, 0xc3);       /* xor eax,eax; ret */
    const uintptr_t passes = CODE(0x89, 0xc7, 0xff, 0xd3); /* mov edi,eax; call rbx */
    const uintptr_t may_test = CODE(0x74, 2, 0xff, 0xd3, 0x85, 0xc0); /* je +2; call rbx; test */

    ck_assert_int_eq(status_use_at(&tests, 1), STATUS_USE_TESTED);
    ck_assert_int_eq(status_use_at(&may_test, 1), STATUS_USE_TESTED);
    ck_assert_int_eq(status_use_at(&clears, 1), STATUS_USE_DROPPED);
    ck_assert_int_eq(status_use_at(&passes, 1), STATUS_USE_KEPT);
    ck_assert_int_eq(status_use_at(&returns, 1), STATUS_USE_KEPT);
    ck_assert_int_eq(status_use_at((uintptr_t[]){returns, clears}, 2), STATUS_USE_DROPPED);
    ck_assert_int_eq(status_use_at((uintptr_t[]){returns, tests}, 2), STATUS_USE_TESTED);
}

START_TEST(machine_code_shows_a_variable_that_is_never_read)
{
    /* mov [rbp-4],eax; call rbx; then ret, or first push [rbp-4] */
    const uintptr_t forgets = CODE(0x89, 0x45, 0xfc, 0xff, 0xd3, 0xc3);
    const uintptr_t reads = CODE(0x89, 0x45, 0xfc, 0xff, 0xd3, 0xff, 0x75, 0xfc, 0xc3);

    ck_assert_int_eq(status_use_at(&forgets, 1), STATUS_USE_STORED);
    ck_assert_int_eq(status_use_at(&reads, 1), STATUS_USE_KEPT);
}

START_TEST(machine_code_shows_a_loop)
{
    ck_assert(call_may_be_in_loop(CODE(0xff, 0xd3, 0x75, 0xfc, 0xc3) + 2));  /* call; jne back */
    ck_assert(!call_may_be_in_loop(CODE(0xff, 0xd3, 0x75, 0x00, 0xc3) + 2)); /* call; jne on */
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, callers_of_one_wrapper_are_different_sites);
    tcase_add_test(tests, a_site_holds_whatever_the_size_of_a_frame);
    tcase_add_test(tests, threads_agree_on_sites_with_and_without_the_cache);
    tcase_add_test(tests, sites_past_the_limit_have_no_id);
    tcase_add_test(tests, machine_code_shows_what_becomes_of_a_status);
    tcase_add_test(tests, machine_code_shows_a_variable_that_is_never_read);
    tcase_add_test(tests, machine_code_shows_a_loop);
}
