#include "process/scratch.h"
#include "recording/replay.h"
#include "unit.h"

#define LINE(spec, site, origin)                                                                   \
    "{\"schema\":1,\"pid\":7,\"process\":\"app\",\"function\":\"cudaMalloc\",\"error\":2,\"error_" \
    "name\":"                                                                                      \
    "\"oom\",\"origin\":\"" origin "\",\"site\":\"" site "\",\"spec\":\"" spec "\"}\n"

/* Three faults of the spec, one that a test armed, and a line that a full disk cut short. */
static const char LOG[] = LINE("@alloc:3", "a", "spec") LINE("@alloc:9", "a", "spec")
    LINE("cudaMalloc:1", "a", "test") LINE("@alloc:10", "b", "spec") "{\"pid\":7,";

static const struct {
    unsigned skip_to;
    enum aim aim;
    bool names_processes;
    const char *spec;
} cases[] = {
    {0, AIM_AS_LOGGED, false, "@alloc:3/9/10"},
    {1, AIM_AS_LOGGED, true, "@alloc:9/10:process=app"},
    {1, AIM_EARLIER, false, "@alloc:8/9"},
    {0, AIM_AT_SITES, false, "cudaMalloc:1/2:2:site=00000000000a,cudaMalloc:1:2:site=00000000000b"},
    {2, AIM_AT_SITES, false, "cudaMalloc:1:2:site=00000000000b"},
    {3, AIM_AT_SITES, false, ""},
};

START_TEST(what_is_left_of_a_log_is_aimed_as_asked)
{
    struct error err;
    g_autofree char *path = g_build_filename(scratch_folder(&err), "log", nullptr);

    ck_assert(g_file_set_contents(path, LOG, -1, nullptr));

    g_autoptr(GArray) faults = faults_read(path);
    g_autofree char *spec = faults_spec((struct fault_choice){
        faults, 0, cases[_i].skip_to, cases[_i].aim, cases[_i].names_processes});

    ck_assert_str_eq(spec, cases[_i].spec);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_is_left_of_a_log_is_aimed_as_asked, 0, G_N_ELEMENTS(cases));
}
