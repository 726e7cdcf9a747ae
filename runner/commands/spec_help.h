/* The help text about specs, for every command that takes one. */
#pragma once

#define SPEC_HELP                                                                                  \
    "A spec is rules separated by commas. A rule is function[:when[:error[:option]...]].\n"        \
    "  function  cudaMalloc, a glob, a class such as @alloc, or a library such as @nccl\n"         \
    "  when      3, 3-5, 3+, 3+10, 3/7/9, * or 2%; the default is 1\n"                             \
    "  error     2, cudaErrorMemoryAllocation, oom, fatal, nodevice, nodriver, expected, or "      \
    "auto,\n"                                                                                      \
    "            which is the default\n"                                                           \
    "  filters   size>=1GiB at=FILE:LINE in=FUNCTION kernel=GLOB site=ID device=0 rank=1\n"        \
    "            process=NAME\n"                                                                   \
    "  options   stays retries async trap hang kill delay=250ms poison transient nested max=3\n"   \
    "            after=30s\n"
