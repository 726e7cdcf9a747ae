#include "tally.h"

#include "hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint64_t tally_magic = 0x31796c6c61746667;

static uint64_t spec_hash(const struct spec *spec)
{
    uint64_t hash = 0;

    for (size_t index = 0; index < spec->rule_count; index++)
        hash = hash_text(hash_step(hash, index), spec->rules[index].text);
    return hash;
}

static struct tally *map(int file)
{
    void *tally = mmap(nullptr, sizeof(struct tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    return tally == MAP_FAILED ? nullptr : tally;
}

struct tally *tally_create(const struct spec *spec, char path[64], struct error *err)
{
    int file = memfd_create("gpufault-tally", MFD_CLOEXEC);
    struct tally *tally = file >= 0 && ftruncate(file, sizeof *tally) == 0 ? map(file) : nullptr;

    if (!tally) {
        error_set(err, "cannot make shared memory: %s", strerror(errno));
        return nullptr;
    }
    tally->magic = tally_magic;
    tally->spec_hash = spec_hash(spec);
    snprintf(path, 64, "/proc/%d/fd/%d", getpid(), file);
    return tally;
}

struct tally *tally_open(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || status.st_size != sizeof(struct tally))
        return nullptr;

    int file = open(path, O_RDWR | O_CLOEXEC);

    if (file < 0)
        return nullptr;

    struct tally *tally = map(file);

    close(file);
    if (tally && tally->magic != tally_magic) {
        munmap(tally, sizeof *tally);
        return nullptr;
    }
    return tally;
}

bool tally_is_for(const struct tally *tally, const struct spec *spec)
{
    return tally->spec_hash == spec_hash(spec);
}

void tally_raise(_Atomic uint64_t *fired, uint64_t count)
{
    uint64_t seen = *fired;

    while (seen < count && !atomic_compare_exchange_weak(fired, &seen, count))
        continue;
}
