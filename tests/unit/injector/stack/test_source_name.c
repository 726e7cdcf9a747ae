#include "unit.h"

#include "stack/source_name.h"

static const char *const names[][2] = {
    {"solver_open", "solver_open"},
    {"solver_open.part.0", "solver_open"},
    {"_Z3addPKfS0_Pf", "add"},
    {"_ZL4openv.cold", "open"},
    {"_ZNK6solver4Grid4sizeEv", "solver::Grid::size"},
    {"_ZN6BufferC2Em", "Buffer::Buffer"},
    {"_ZN6BufferD1Ev", "Buffer::~Buffer"},
    {"_ZN2at6native13reduce_kernelILi512ELi1EEEvT1_", "at::native::reduce_kernel"},
    {"_ZN4PoolILi16EN3gpu5AllocES1_E4growEv", "Pool::grow"},
    {"_ZNSt6vectorIiSaIiEE9push_backEOi", "std::vector::push_back"},
    {"_ZZ4mainENKUlvE_clEv", "main"},
    {"_Z999short", "short"},
};

START_TEST(symbol_gives_its_source_name)
{
    char name[SOURCE_NAME_BYTES];

    source_name_of(names[_i][0], name);
    ck_assert_str_eq(name, names[_i][1]);
}
END_TEST

START_TEST(glob_matches_whole_scopes_only)
{
    const char *symbol = "_ZNK6solver4Grid4sizeEv";

    ck_assert(source_name_matches("size", symbol));
    ck_assert(source_name_matches("grid::s*", symbol));
    ck_assert(source_name_matches(symbol, symbol));
    ck_assert(!source_name_matches("rid::size", symbol));
    ck_assert(!source_name_matches("Grid", symbol));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, symbol_gives_its_source_name, 0, sizeof names / sizeof *names);
    tcase_add_test(tests, glob_matches_whole_scopes_only);
}
