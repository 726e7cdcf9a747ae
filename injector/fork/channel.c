#include "fork/channel.h"

#include "arch/system_call.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int messages, answers;
static struct fork_message message;

static int open_pipe(const char *folder, const char *name, int mode)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    return (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)path, mode | O_CLOEXEC);
}

static bool tell(enum fork_message_kind kind)
{
    message.kind = kind;
    return SYSTEM_CALL(SYS_write, messages, (long)&message, sizeof message) == sizeof message;
}

static bool ask(enum fork_message_kind kind)
{
    char answer = 0;

    return tell(kind) && read(answers, &answer, 1) == 1 && answer;
}

static void hang_up(void)
{
    close(messages);
    close(answers);
}

/* The pipes are open only while the program is not running, so it never sees them. */
bool channel_begin(const char *folder, unsigned trial)
{
    messages = open_pipe(folder, FORK_MESSAGE_PIPE, O_WRONLY);
    answers = open_pipe(folder, FORK_ANSWER_PIPE, O_RDONLY);
    message = (struct fork_message){.trial = trial, .pid = getpid()};
    if (answers >= 0 && ask(FORK_REACHED))
        return true;
    hang_up();
    return false;
}

void channel_ready(void)
{
    ask(FORK_READY);
}

void channel_started(pid_t trial)
{
    message.pid = trial;
    tell(FORK_STARTED);
}

void channel_give_up(const char *reason)
{
    snprintf(message.reason, sizeof message.reason, "%s", reason);
    tell(FORK_GAVE_UP);
}

void channel_end(int wait_status)
{
    message.wait_status = wait_status;
    ask(FORK_ENDED);
    hang_up();
}

void channel_abandon(const char *reason, const char *detail)
{
    struct fork_message last = {.kind =
                                    FORK_GAVE_UP}; /* its own, as other threads may be here too */

    snprintf(last.reason, sizeof last.reason, "%s%s", reason, detail);
    SYSTEM_CALL(SYS_write, messages, (long)&last, sizeof last);
    /* The engine takes no trial that was killed, even if the message is lost. */
    for (;;)
        SYSTEM_CALL(SYS_kill, SYSTEM_CALL(SYS_getpid, 0), SIGKILL);
}
