#include "job.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Rank 0 sends the others NCCL's id through a pipe, which they all have at these descriptors. */
constexpr int RANK_LIMIT = 16;
constexpr int ID_IN = 100;
constexpr int ID_OUT = 101;

static pid_t start_rank(char **argv, int rank)
{
    char text[32];
    pid_t pid = fork();

    if (pid != 0)
        return pid;
    snprintf(text, sizeof text, "%d", rank);
    setenv("RANK", text, 1);
    /* Ranks that take themselves for different hosts can share one GPU, over loopback. */
    setenv("NCCL_HOSTID", text, 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    /* Connect while joining, so that no collective has to. */
    setenv("NCCL_RUNTIME_CONNECT", "0", 1);
    execvp(argv[0], argv);
    _exit(EXIT_CANNOT_JOIN);
}

static int launch(char **argv, int rank_count)
{
    pid_t ranks[RANK_LIMIT];
    int ends[2], status, worst = 0;

    if (rank_count < 1 || rank_count > RANK_LIMIT || pipe(ends) != 0 || dup2(ends[0], ID_IN) < 0 ||
        dup2(ends[1], ID_OUT) < 0) {
        fprintf(stderr, "cannot start %d ranks\n", rank_count);
        return EXIT_CANNOT_JOIN;
    }
    for (int rank = 0; rank < rank_count; rank++)
        ranks[rank] = start_rank(argv, rank);
    for (pid_t ended; (ended = wait(&status)) > 0;) {
        int code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;

        worst = code > worst ? code : worst;
        for (int rank = 0; rank < rank_count; rank++) {
            if (ranks[rank] == ended)
                ranks[rank] = 0;
            else if (ranks[rank] > 0 && code == EXIT_CANNOT_JOIN)
                kill(ranks[rank], SIGKILL);
        }
    }
    return worst;
}

static void require(int has_worked, int rank)
{
    if (!has_worked) {
        fprintf(stderr, "rank %d cannot join the job\n", rank);
        exit(EXIT_CANNOT_JOIN);
    }
}

ncclComm_t job_join(char **argv, int rank_count)
{
    const char *rank_text = getenv("RANK");

    if (!rank_text)
        exit(launch(argv, rank_count));

    int rank = (int)strtol(rank_text, nullptr, 10);
    ncclComm_t communicator;
    ncclUniqueId id;

    if (rank == 0) {
        require(ncclGetUniqueId(&id) == ncclSuccess, rank);
        for (int peer = 1; peer < rank_count; peer++)
            require(write(ID_OUT, &id, sizeof id) == sizeof id, rank);
    } else {
        require(read(ID_IN, &id, sizeof id) == sizeof id, rank);
    }
    require(ncclCommInitRank(&communicator, rank_count, id, rank) == ncclSuccess, rank);
    return communicator;
}
