/* How `gpufault set` reaches a running process. The client sends a spec and closes its side. The
 * process answers CONTROL_ACCEPTED, or why it keeps its old rules. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#define CONTROL_ACCEPTED "accepted"

/* Fills the abstract address of process `pid`, which leaves no file behind. Returns its length. */
socklen_t control_socket_address(pid_t pid, struct sockaddr_un *address);

/* Listens at this process's address. Returns the socket, or -1 with errno set. */
int control_socket_listen(void);

/* Who is at the other end. The ids are -1 if that is unknown. */
struct ucred control_socket_peer(int connection);

bool control_socket_send(int connection, const char *text);

/* Reads until the other side closes, for at most some seconds. Returns text for the caller to
 * free, or NULL. Text past `limit` bytes is cut one byte after it. */
char *control_socket_receive(int connection, size_t limit);
