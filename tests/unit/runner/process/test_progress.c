#include "process/progress.h"
#include "unit.h"

#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

/* Draws the bar and erases it, with standard error on `theirs`. Returns what reached `ours`. */
static const char *drawn_on(int ours, int theirs)
{
    static char text[256];
    size_t size = 0;

    setenv("TERM", "xterm", 1);
    dup2(theirs, STDERR_FILENO);
    progress_show("trials", 6, 12, 1);
    progress_clear();
    ck_assert_int_eq(write(theirs, "$", 1), 1);
    while (read(ours, &text[size], 1) == 1 && text[size] != '$')
        size++;
    text[size] = '\0';
    return text;
}

START_TEST(the_bar_fits_the_terminal_and_is_erased)
{
    int ours;
    int theirs;

    ck_assert_int_eq(openpty(&ours, &theirs, nullptr, nullptr, &(struct winsize){.ws_col = 39}), 0);
    ck_assert_str_eq(drawn_on(ours, theirs),
                     "\rtrials [############............] 6/12\033[K\r\033[K");
}

START_TEST(a_log_gets_no_bar)
{
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_str_eq(drawn_on(ends[0], ends[1]), "");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_bar_fits_the_terminal_and_is_erased);
    tcase_add_test(tests, a_log_gets_no_bar);
}
