/* A growing array of handles. All zeros is the empty list. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct handle_list {
    uint64_t *items;
    size_t count;
};

void handle_list_append(struct handle_list *list, uint64_t handle);
bool handle_list_contains(const struct handle_list *list, uint64_t handle);

/* Appends those of `handles` that the list lacks. */
void handle_list_merge(struct handle_list *list, const uint64_t *handles, size_t count);

/* Keeps the order of the others. False if the list lacks `handle`. */
bool handle_list_remove(struct handle_list *list, uint64_t handle);

/* Empties the list and frees its memory. */
void handle_list_clear(struct handle_list *list);
