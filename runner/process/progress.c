#include "process/progress.h"

#include "model/intern.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr int REDRAW_US = 100000;
constexpr int BAR_WIDTH = 24;
constexpr int ESTIMATE_AFTER_US = 2000000;

static struct {
    bool drawn;
    const char *stage; /* interned */
    int64_t stage_began_us, drawn_us;
    size_t done_before; /* when the stage began */
    size_t test, tests; /* 0 for one command */
    int64_t tests_began_us;
} bar;

/* 0 unless standard error is a terminal that can redraw a line. */
static int terminal_width(void)
{
    struct winsize size;

    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : 80;
}

/* The tests to come are taken to be like those so far. */
static double time_left_s(size_t done, size_t total, int64_t now_us)
{
    double in_stage_s = (double)(now_us - bar.stage_began_us) / 1e6;
    double left_s = in_stage_s / (double)(done - bar.done_before) * (double)(total - done);

    if (bar.tests > 0)
        left_s += ((double)(now_us - bar.tests_began_us) / 1e6 + left_s) / (double)bar.test *
                  (double)(bar.tests - bar.test);
    return left_s;
}

static void append_bar(GString *line, size_t done, size_t total, int64_t now_us)
{
    g_string_append(line, " [");
    for (size_t i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < done * BAR_WIDTH / total ? '#' : '.');
    g_string_append_printf(line, "] %zu/%zu", done, total);
    if (done > bar.done_before && done < total &&
        now_us - (bar.tests > 0 ? bar.tests_began_us : bar.stage_began_us) >= ESTIMATE_AFTER_US) {
        int left_s = (int)time_left_s(done, total, now_us) + 1;

        g_string_append_printf(line, ", %d:%02d left", left_s / 60, left_s % 60);
    }
}

void progress_begin_test(size_t test, size_t tests)
{
    if (bar.tests == 0)
        bar.tests_began_us = g_get_monotonic_time();
    bar.test = test;
    bar.tests = tests;
}

void progress_show(const char *stage, size_t done, size_t total, size_t failing)
{
    int64_t now_us = g_get_monotonic_time();

    if (g_strcmp0(stage, bar.stage) != 0 || done < bar.done_before) {
        bar.done_before = done;
        bar.stage = intern(stage);
        bar.stage_began_us = now_us;
    } else if (now_us - bar.drawn_us < REDRAW_US) {
        return;
    }
    bar.drawn_us = now_us;

    int width = terminal_width();

    if (width == 0)
        return;

    g_autoptr(GString) line = g_string_new(nullptr);

    if (bar.tests > 0)
        g_string_printf(line, "test %zu/%zu: ", bar.test, bar.tests);
    g_string_append(line, stage);

    if (total > 0)
        append_bar(line, done, total, now_us);
    else if (done > 0)
        g_string_append_printf(line, ": %zu", done);
    if (failing > 0)
        g_string_append_printf(line, ", %zu failing", failing);
    fprintf(stderr, "\r%.*s\033[K", width - 1, line->str);
    bar.drawn = true;
}

void progress_clear(void)
{
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
}
