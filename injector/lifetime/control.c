#include "lifetime/control.h"

#include "base/notice.h"
#include "control_socket.h"
#include "lifetime/configuration.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int listener = -1;
static ino_t listener_inode;

/* False once the program has closed the descriptor, whose number may then mean its own socket. */
static bool is_listening(void)
{
    struct stat status;

    return listener >= 0 && fstat(listener, &status) == 0 && status.st_ino == listener_inode;
}

static bool take_rules(int connection, struct error *err)
{
    if (control_socket_peer(connection).uid != geteuid())
        return error_set(err, "the process belongs to another user");

    char *text = control_socket_receive(connection, SPEC_MAX_BYTES);
    struct spec spec;

    if (!text)
        return error_set(err, "the new rules did not arrive");

    bool is_taken = spec_parse_for_process(&spec, text, err);
    size_t count = spec.rule_count;

    free(text);
    is_taken = is_taken && configuration_add_rules(&spec, RULE_FROM_CONTROL, err);
    if (is_taken)
        notice("%zu new rule%s now in force", count, count == 1 ? " is" : "s are");
    return is_taken;
}

static void *serve(void *unused)
{
    while (is_listening()) {
        int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
        struct error err;

        if (connection < 0) {
            sleep(1);
            continue;
        }
        control_socket_send(connection,
                            take_rules(connection, &err) ? CONTROL_ACCEPTED : err.message);
        close(connection);
    }
    notice("the program closed the control socket, so its rules can no longer be changed");
    return unused;
}

static int start_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

    int failure = pthread_create(&thread, &attributes, serve, nullptr);

    pthread_attr_destroy(&attributes);
    return failure;
}

bool control_start(struct error *err)
{
    struct stat status;

    listener = control_socket_listen();
    if (listener < 0 || fstat(listener, &status) != 0)
        return error_set(err, "cannot listen for new rules: %s", strerror(errno));
    listener_inode = status.st_ino;
    errno = start_thread();
    if (errno != 0)
        return error_set(err, "cannot start the thread that takes new rules: %s", strerror(errno));
    notice("'gpufault set %d SPEC' changes this process's rules", getpid());
    return true;
}

void control_after_fork_in_child(void)
{
    if (is_listening())
        close(listener);
    listener = -1;
}
