#include "control_socket.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

socklen_t control_socket_address(pid_t pid, struct sockaddr_un *address)
{
    struct stat pids = {};

    /* Containers may share a network, and with it these names, while their process ids overlap. */
    stat("/proc/self/ns/pid", &pids);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return offsetof(struct sockaddr_un, sun_path) + 1 +
           snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "gpufault/%lu/%d",
                    pids.st_ino, pid);
}

int control_socket_listen(void)
{
    struct sockaddr_un address;
    socklen_t length = control_socket_address(getpid(), &address);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, length) == 0 && listen(listener, 8) == 0)
        return listener;
    close(listener);
    return -1;
}

struct ucred control_socket_peer(int connection)
{
    struct ucred peer = {-1, -1, -1};

    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

bool control_socket_send(int connection, const char *text)
{
    return send(connection, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text) &&
           shutdown(connection, SHUT_WR) == 0;
}

char *control_socket_receive(int connection, size_t limit)
{
    const struct timeval limit_s = {.tv_sec = 10};
    char *text = malloc(limit + 2);
    size_t length = 0;
    ssize_t count = -1;

    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit_s, sizeof limit_s);
    while (text && length <= limit &&
           (count = recv(connection, text + length, limit + 1 - length, 0)) > 0)
        length += count;
    /* A peer that refuses to read our text resets the connection after its answer. */
    if (count < 0 && !(length > 0 && errno == ECONNRESET)) {
        free(text);
        return nullptr;
    }
    text[length] = '\0';
    return text;
}
