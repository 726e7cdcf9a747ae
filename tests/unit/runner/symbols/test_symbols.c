#include "symbols/names.h"
#include "symbols/symbols.h"
#include "unit.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static const char *const with_debug_information[] = {SUBJECT_plain, SUBJECT_optimised};

static uintptr_t caller;

static int note_caller(void)
{
    caller = (uintptr_t)__builtin_return_address(0);
    return 0;
}

static GPtrArray *stack_at(struct code_address address)
{
    struct symbols *symbols = symbols_new();
    GPtrArray *stack = symbols_stack(symbols, &address, 1);

    symbols_free(symbols);
    return stack;
}

static GPtrArray *stack_through(const char *path, const char *function)
{
    void *library = dlopen(path, RTLD_NOW);
    struct link_map *map;

    ck_assert_int_eq(dlinfo(library, RTLD_DI_LINKMAP, &map), 0);
    ((int (*)(int (*)(void)))dlsym(library, function))(note_caller);
    return stack_at((struct code_address){.module = path, .offset = caller - map->l_addr});
}

START_TEST(inlined_calls_get_frames_and_the_wrapper_is_passed_over)
{
    g_autoptr(GPtrArray) stack = stack_through(with_debug_information[_i], "through_wrapper");
    const struct frame *user = stack_user_frame(stack);
    const struct frame *outermost = stack->pdata[stack->len - 1];

    ck_assert_int_eq(stack->len, 3);
    ck_assert_ptr_eq(user, stack->pdata[1]);
    ck_assert_str_eq(user->function, "solver::grid::open(int (*)())");
    ck_assert(g_str_has_suffix(user->file, "/symbols/subject.cpp") && user->inlined);
    ck_assert(strstr(user->source, "forward(call)"));
    ck_assert_str_eq(outermost->function, "through_wrapper");
    ck_assert(strstr(outermost->source, ".open(call)") && !outermost->inlined);
}

START_TEST(the_standard_library_is_not_the_users)
{
    g_autoptr(GPtrArray) stack = stack_through(SUBJECT_optimised, "through_library");

    ck_assert_int_gt(stack->len, 1);
    ck_assert_str_eq(stack_user_frame(stack)->function, "through_library");
}

START_TEST(without_debug_information_the_place_is_function_and_offset)
{
    g_autoptr(GPtrArray) stack = stack_through(SUBJECT_nodebug, "through_wrapper");
    g_autofree char *place = frame_place(stack_user_frame(stack));

    ck_assert_msg(g_str_has_prefix(place, "libsymbols_nodebug.so(through_wrapper+0x"), "%s", place);
}

START_TEST(an_unreadable_module_gives_module_and_offset)
{
    static const char *const paths[] = {"/no/such/null", "/dev/null"};
    g_autoptr(GPtrArray) stack = stack_at((struct code_address){paths[_i], 0x40, true});
    g_autofree char *place = frame_place(stack_user_frame(stack));

    ck_assert_str_eq(place, "null+0x40");
}

START_TEST(bare_names_keep_only_what_survives_a_rebuild)
{
    static const char *const names[][2] = {
        {"_ZN6solver4grid4openEi.cold", "solver::grid::open"},
        {"_Z4fillIfEPT_St6vectorIS0_SaIS0_EE", "fill"},
        {"_ZN12_GLOBAL__N_14stepEv", "step"},
        {"_ZNK4gridltERKS_", "grid::operator<"},
        {"_ZZ4mainENKUlvE_clEv", "main::lambda::operator()"},
        {"setup.isra.0", "setup"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *bare = name_bare(name_readable(names[i][0]));

        ck_assert_str_eq(bare, names[i][1]);
    }
}

START_TEST(short_names_keep_the_innermost_scope)
{
    ck_assert_str_eq(name_short("int gpu::solver::grid<float>::open(int) const", ""), "grid::open");
    ck_assert_str_eq(name_short("grid::~grid()", ""), "grid::~grid");
    ck_assert_str_eq(name_short("setup", ""), "setup");
    ck_assert_str_eq(name_short(nullptr, "unknown"), "unknown");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, short_names_keep_the_innermost_scope);
    tcase_add_loop_test(tests, inlined_calls_get_frames_and_the_wrapper_is_passed_over, 0, 2);
    tcase_add_test(tests, the_standard_library_is_not_the_users);
    tcase_add_test(tests, without_debug_information_the_place_is_function_and_offset);
    tcase_add_loop_test(tests, an_unreadable_module_gives_module_and_offset, 0, 2);
    tcase_add_test(tests, bare_names_keep_only_what_survives_a_rebuild);
}
