/* The containers that GPU code comes in: fat binaries, cubins and PTX text. */
#pragma once

#include "image/cubin.h"

/* The useful part of a container. It owns both members, and either may be missing. */
struct image {
    struct ptx_bytes text; /* of one PTX file or several; a NUL follows it */
    struct ptx_bytes cubin;
};

/* Adds the PTX of a container to `image`, and its cubin if it has no PTX and `image` no cubin. */
[[nodiscard]] bool image_add(struct image *image, const void *bytes, size_t size,
                             unsigned architecture, struct ptx_error *err);

void image_free(struct image *image);

[[nodiscard]] bool image_join(struct ptx_bytes *joined, const void *bytes, size_t size,
                              unsigned architecture, struct ptx_error *err);
