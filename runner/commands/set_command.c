/* gpufault set: new rules for a running process. */
#include "commands/command.h"
#include "commands/spec_help.h"
#include "control_socket.h"
#include "quantity.h"

#include <limits.h>
#include <unistd.h>

static bool send_rules(int connection, pid_t pid, const char *text, struct error *err)
{
    struct sockaddr_un address;
    socklen_t length = control_socket_address(pid, &address);

    if (connect(connection, (struct sockaddr *)&address, length) != 0 ||
        control_socket_peer(connection).pid != pid)
        return error_set(err,
                         "process %d takes no new rules; it does so from its first GPU call "
                         "on, if started with --control or FAULT_CONTROL=1",
                         pid);
    /* If this fails the process has refused to listen, and its answer says why. */
    control_socket_send(connection, text);

    g_autofree char *answer = control_socket_receive(connection, sizeof err->message);

    if (!answer || !*answer)
        return error_set(err, "process %d did not answer", pid);
    return strcmp(answer, CONTROL_ACCEPTED) == 0 ||
           error_set(err, "process %d keeps its old rules: %.900s", pid, answer);
}

static int run(char **operands, struct error *err)
{
    uint64_t pid;

    if (g_strv_length(operands) != 2 || !quantity_parse_count(operands[0], &pid, err) ||
        pid > INT_MAX) {
        error_set(err, "give a process id and a spec: gpufault set 1234 '@alloc:1%%'");
        return -1;
    }

    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (connection < 0) {
        error_set(err, "cannot make a socket: %s", g_strerror(errno));
        return -1;
    }

    bool is_set = send_rules(connection, (pid_t)pid, operands[1], err);

    close(connection);
    return is_set ? 0 : -1;
}

const struct command set_command = {
    .name = "set",
    .operands = "PID SPEC",
    .summary = "Replace the rules of a process that was started with --control",
    .description =
        "The new rules count from now. An empty spec removes all rules, and a bad one\n"
        "leaves the old rules in force. Only the process's own user can do this.\n\n" SPEC_HELP,
    .run = run,
};
