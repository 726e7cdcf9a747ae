#include "process/interrupt.h"
#include "process/process.h"
#include "process/scratch.h"
#include "unit.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHELL(script) ((char *[]){"sh", "-c", script, nullptr})

static struct error err;

static struct process *try_run(struct process_options options)
{
    struct process_pool *pool = process_pool_new();
    struct process *process =
        process_start(pool, &options, &err) ? process_pool_wait(pool) : nullptr;

    process_pool_free(pool);
    return process;
}

static struct process *run(struct process_options options)
{
    struct process *process = try_run(options);

    ck_assert_msg(process, "%s", err.message);
    return process;
}

static void assert_output(const struct output *output, const char *expected)
{
    g_autofree char *text = output_text(output);

    ck_assert_str_eq(text, expected);
}

/* The script printed the id of a process that must not have outlived it. */
static void assert_printed_process_is_gone(struct process *process)
{
    pid_t pid = atoi(process->out.head->str);

    ck_assert_int_gt(pid, 1);
    ck_assert_int_eq(kill(pid, 0), -1);
    process_free(process);
}

static void kill_after_output(struct process *process)
{
    if (process->out.bytes > 0)
        process_kill(process);
}

START_TEST(status_and_streams_are_kept_apart)
{
    struct process *process =
        run((struct process_options){.command = SHELL("cat; pwd; echo $WORD >&2; exit 3"),
                                     .directory = "/proc",
                                     .environment = (char *[]){"WORD=two", nullptr}});

    ck_assert_int_eq(process->exit_status, 3);
    ck_assert(!process->signal && !process->killed);
    assert_output(&process->out, "/proc\n");
    assert_output(&process->err, "two\n");
    process_free(process);
}

START_TEST(output_is_a_terminal_and_cores_are_off)
{
    struct process *process =
        run((struct process_options){.command = SHELL("test -t 1 && ulimit -Hc && kill -ABRT $$")});

    ck_assert_int_eq(process->signal, SIGABRT);
    assert_output(&process->out, "0\n");
    process_free(process);
}

START_TEST(what_cannot_start_is_named)
{
    ck_assert(!try_run((struct process_options){.command = (char *[]){"/no/such", nullptr}}));
    ck_assert_str_eq(err.message, "cannot start /no/such: No such file or directory");
    ck_assert(!try_run((struct process_options){.command = SHELL(":"), .directory = "/no/such"}));
    ck_assert_str_eq(err.message, "cannot enter /no/such: No such file or directory");
}

START_TEST(each_child_reads_the_input_from_its_start)
{
    g_autofree char *input = g_build_filename(scratch_folder(&err), "input", nullptr);
    struct process_pool *pool = process_pool_new();
    int ended = 0;

    ck_assert(g_file_set_contents(input, "words\n", -1, nullptr));
    for (int i = 0; i < 40; i++)
        ck_assert(process_start(
            pool, &(struct process_options){.command = SHELL("cat"), .input = input}, &err));
    for (struct process *process; (process = process_pool_wait(pool)); ended++) {
        assert_output(&process->out, "words\n");
        process_free(process);
    }
    ck_assert_int_eq(ended, 40);
    process_pool_free(pool);
}

START_TEST(a_daemon_that_closes_everything_is_killed)
{
    struct process *process =
        run((struct process_options){.command = SHELL("setsid sleep 600 <&- >&- 2>&- & echo $!")});

    ck_assert(!process->killed);
    assert_printed_process_is_gone(process);
}

START_TEST(killing_reaches_orphans_that_ignore_signals)
{
    struct process *process = run((struct process_options){
        .command =
            SHELL("trap '' TERM INT HUP; (setsid sleep 600 & echo $!); exec sleep 600 >&- 2>&-"),
        .poll = kill_after_output});

    ck_assert(process->killed);
    assert_printed_process_is_gone(process);
}

START_TEST(a_flood_is_bounded_and_does_not_starve_the_poll)
{
    struct process *process =
        run((struct process_options){.command = SHELL("yes & yes >&2"), .poll = kill_after_output});

    ck_assert(process->killed);
    ck_assert_uint_le(process->err.tail->len, 2 * OUTPUT_KEPT_BYTES);
    process_free(process);
}

static void kill_when_busy(struct process *process)
{
    if (process_cpu_s(process) >= 0.05)
        process_kill(process);
}

START_TEST(processor_time_counts_descendants)
{
    struct process *process = run((struct process_options){
        .command = SHELL("(while :; do :; done) & sleep 600"), .poll = kill_when_busy});

    ck_assert(process->killed);
    process_free(process);
}

static void interrupt_after_output(struct process *process)
{
    if (process->out.bytes > 0)
        raise(SIGTERM);
}

START_TEST(an_interrupt_kills_the_children)
{
    interrupt_catch();

    struct process *process = run((struct process_options){
        .command = SHELL("echo $$; exec sleep 600"), .poll = interrupt_after_output});

    ck_assert_int_eq(interrupt_signal(), SIGTERM);
    ck_assert(process->killed);
    assert_printed_process_is_gone(process);
}

static void die_after_output(struct process *process)
{
    if (process->out.bytes > 0)
        raise(SIGKILL);
}

START_TEST(our_own_death_leaves_no_process_and_no_folder)
{
    g_autofree char *parent = g_dir_make_tmp(nullptr, nullptr);
    int lifeline[2];
    char byte;

    ck_assert_int_eq(pipe(lifeline), 0);
    if (fork() == 0) {
        /* GLib has already read TMPDIR, so the folder is found through a link. */
        g_autofree char *link = g_build_filename(parent, "link", nullptr);

        if (symlink(scratch_folder(&err), link) == 0)
            run((struct process_options){
                .command = SHELL("mkdir a; touch a/b; setsid sleep 600 & echo; wait"),
                .directory = link,
                .poll = die_after_output});
        _exit(EXIT_FAILURE);
    }
    close(lifeline[1]);
    ck_assert_int_eq(read(lifeline[0], &byte, 1), 0); /* every holder has gone */

    g_autofree char *link = g_build_filename(parent, "link", nullptr);

    ck_assert(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    while (g_file_test(link, G_FILE_TEST_EXISTS))
        g_usleep(10000);
    scratch_remove(parent);
}

START_TEST(the_scratch_folder_is_private)
{
    struct stat status;

    ck_assert_int_eq(stat(scratch_folder(&err), &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0700);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, status_and_streams_are_kept_apart);
    tcase_add_test(tests, output_is_a_terminal_and_cores_are_off);
    tcase_add_test(tests, what_cannot_start_is_named);
    tcase_add_test(tests, each_child_reads_the_input_from_its_start);
    tcase_add_test(tests, a_daemon_that_closes_everything_is_killed);
    tcase_add_test(tests, killing_reaches_orphans_that_ignore_signals);
    tcase_add_test(tests, a_flood_is_bounded_and_does_not_starve_the_poll);
    tcase_add_test(tests, processor_time_counts_descendants);
    tcase_add_test(tests, an_interrupt_kills_the_children);
    tcase_add_test(tests, our_own_death_leaves_no_process_and_no_folder);
    tcase_add_test(tests, the_scratch_folder_is_private);
}
