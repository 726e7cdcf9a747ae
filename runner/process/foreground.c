#include "process/foreground.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static void prepare_child(void *signals)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, signals, nullptr);
}

static int wait_passing_signals(GPid child, const sigset_t *signals)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal;

        /* What the terminal sends, it has sent to the command too. */
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
            signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
    }
    return status;
}

int foreground_run(char **command, char **environment)
{
    static const int passed[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    const GSpawnFlags how = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                            G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autoptr(GError) problem = nullptr;
    sigset_t signals, earlier;
    GPid child;

    sigemptyset(&signals);
    for (size_t index = 0; index < G_N_ELEMENTS(passed); index++)
        sigaddset(&signals, passed[index]);
    /* If our caller ignores it, the command's status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &earlier);
    if (g_spawn_async(nullptr, command, environment, how, prepare_child, &earlier, &child,
                      &problem))
        return wait_passing_signals(child, &signals);
    fprintf(stderr, "gpufault: %s\n", problem->message);
    return problem->code == G_SPAWN_ERROR_NOENT ? -127 : -126;
}

int foreground_end_as(int wait_status)
{
    sigset_t fatal;

    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    /* The core that matters is the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    return 128 + WTERMSIG(wait_status);
}
