#include "ctest/offer.h"

#include "control_socket.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool offer_make(const char *sweep)
{
    struct sockaddr_un address;
    socklen_t length = control_socket_address(atoi(sweep), &address);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char is_to_run = false;

    if (connection < 0)
        return false;
    if (connect(connection, (struct sockaddr *)&address, length) == 0)
        TEMP_FAILURE_RETRY(read(connection, &is_to_run, 1));
    close(connection);
    return is_to_run;
}

int offer_listen(struct error *err)
{
    int listener = control_socket_listen();

    if (listener < 0)
        error_set(err, "cannot listen for CTest's tests: %s", g_strerror(errno));
    return listener;
}

static char **list_of(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_autofree char *bytes = nullptr;
    size_t size = 0;

    g_file_get_contents(path, &bytes, &size, nullptr);
    for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
        g_strv_builder_add(list, bytes + at);
    return g_strv_builder_end(list);
}

bool offer_take(int listener, struct offer *offer)
{
    int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    struct ucred peer = control_socket_peer(connection);
    g_autofree char *directory = g_strdup_printf("/proc/%d/cwd", peer.pid);

    if (peer.uid != geteuid()) {
        close(connection);
        return false;
    }
    *offer = (struct offer){connection, peer.pid, list_of(peer.pid, "cmdline"),
                            list_of(peer.pid, "environ"), g_file_read_link(directory, nullptr)};
    return true;
}

void offer_answer(struct offer *offer, bool is_to_run)
{
    send(offer->connection, &(char){is_to_run}, 1, MSG_NOSIGNAL);
    close(offer->connection);
    g_strfreev(offer->words);
    g_strfreev(offer->environment);
    g_free(offer->directory);
    *offer = (struct offer){};
}
