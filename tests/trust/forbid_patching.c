/* forbid_patching COMMAND...: runs it as systemd's MemoryDenyWriteExecute would. */
#include <sys/prctl.h>
#include <unistd.h>

constexpr int SET_MDWE = 65;
constexpr int REFUSE_EXEC_GAIN = 1;
constexpr int SKIPPED = 77;

int main(int argc, char **argv)
{
    if (argc < 2 || prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
        return SKIPPED;
    execv(argv[1], argv + 1);
    return 1;
}
