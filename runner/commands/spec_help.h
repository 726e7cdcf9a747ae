/* The help text about specs, for every command that takes one. */
#pragma once

#define SPEC_HELP                                                                                  \
    "A spec is rules separated by commas. A rule is function[:when[:error[:option]...]].\n"        \
    "  function  cudaMalloc, a glob, a class such as @alloc, or a library such as @nccl\n"         \
    "  when      3, 3-5, 3+, 3+10, 3/7/9, * or 2%; the default is 1\n"                             \
    "  error     2, cudaErrorMemoryAllocation, oom, fatal or auto, which is the default\n"         \
    "  filters   rank=1 device=0 size>=1GiB kernel=GLOB in=FUNCTION site=ID process=NAME\n"        \
    "  options   nested transient poison delay=250ms hang async trap max=3 after=30s\n"
