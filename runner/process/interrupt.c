#include "process/interrupt.h"

#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && !caught; i++) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        struct sigaction before;

        if (numbers[i] == SIGINT)
            action.sa_flags |= SA_RESETHAND;
        sigaction(numbers[i], nullptr, &before);
        /* Under nohup, a closed terminal must not stop us. */
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, nullptr);
    }
}

int interrupt_signal(void)
{
    return caught;
}
