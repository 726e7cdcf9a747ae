/* A fixture for tests written with Check (libcheck). Link with gpufault::inject and Check.
 *
 * It resets the injector around each test. It fails a test in which an armed rule never fired, a
 * resource leaked, or an error was left in the last-error slot. A test that ends by exit() or by a
 * signal is held only to the first. */
#pragma once

#include "inject.h"

#include <check.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

/* gf_arm(), failing the test on a bad spec. */
#define GF_ARM(spec) (gf_arm(spec) ? (void)0 : gf_fail_test_(__FILE__, __LINE__, gf_error()))

/* Weak, so that every file of a test program shares it. */
__attribute__((weak)) struct gf_fixture_ {
    pid_t runner;
    pid_t forked_test; /* 0 under CK_FORK=no */
    unsigned checks;
} gf_fixture_state_;

/* NOLINTBEGIN(bugprone-signal-handler): the process is dying, and a hang fails the test too. */

static inline void gf_fail_test_(const char *file, int line, const char *problems)
{

    /* A failed assertion exits with 1, which passes a test that expects that status. So a child
     * hands Check the message, and this process exits with a status of its own. */
    pid_t messenger = gf_fixture_state_.forked_test == getpid() ? fork() : 0;

    if (messenger == 0)
        _ck_assert_failed(file, line, "gpufault", "%s", problems);
    if (messenger > 0)
        waitpid(messenger, NULL, 0);
    _exit(GF_EXIT_STATUS);
}

static inline void gf_fixture_on_exit_(void)
{
    const char *problems = gf_fixture_state_.forked_test == getpid()
                               ? gf_verify(gf_fixture_state_.checks & GF_VERIFY_FIRED)
                               : NULL;

    if (problems) {
        /* Check drops the message of a test that expected a signal. */
        fprintf(stderr, "gpufault: the test ended early, and %s\n", problems);
        gf_fail_test_(__FILE__, __LINE__, problems);
    }
}

static inline void gf_fixture_on_signal_(int number)
{
    signal(number, SIG_DFL);
    gf_fixture_on_exit_();
    raise(number);
}

static inline void gf_fixture_watch_endings_(void)
{
    static const int fatal[] = {SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGTRAP,
                                SIGHUP,  SIGPIPE, SIGQUIT, SIGUSR1, SIGUSR2};

    gf_fixture_state_.forked_test = getpid();
    atexit(gf_fixture_on_exit_);
    for (size_t index = 0; index < sizeof fatal / sizeof *fatal; index++) {
        struct sigaction current;

        /* A sanitizer's handler, or the program's own, stays. */
        if (sigaction(fatal[index], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            signal(fatal[index], gf_fixture_on_signal_);
    }
}

/* NOLINTEND(bugprone-signal-handler) */

static inline void gf_fixture_set_up_(void)
{
    gf_reset();
    gf_fixture_state_.checks = GF_VERIFY_ALL;
    if (getpid() != gf_fixture_state_.runner)
        gf_fixture_watch_endings_();
}

static inline void gf_fixture_tear_down_(void)
{
    const char *problems = gf_verify(gf_fixture_state_.checks);

    gf_end_captures();
    gf_reset();
    if (problems)
        gf_fail_test_(__FILE__, __LINE__, problems);
}

/* Adds the fixture to `tests`. Add it before your own, so that it surrounds them. */
static inline void gf_add_check_fixture(TCase *tests)
{
    /* An unchecked fixture runs before any set-up, and may need the simulated device. */
    gf_reset();
    gf_fixture_state_.runner = getpid();
    tcase_add_checked_fixture(tests, gf_fixture_set_up_, gf_fixture_tear_down_);
}

/* Leaves out some GF_VERIFY_* checks for the running test, as for code that keeps a cache. */
static inline void gf_fixture_skip(unsigned checks)
{
    gf_fixture_state_.checks &= ~checks;
}
