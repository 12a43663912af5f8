/* A place in an arena for what must be released, such as a file, so that a jump for want of memory loses
 * nothing. Make the holder first, and then what it holds. */
#ifndef WEFT_BASE_HOLDER_H
#define WEFT_BASE_HOLDER_H

#include "base/arena.h"

/* Zeroed. `release` gets it when the arena is released. */
void *weft_arena_holder(weft_arena *arena, size_t size, void (*release)(void *holder))
    __attribute__((returns_nonnull));

#define WEFT_HOLDER(arena, type, release) ((type *)weft_arena_holder((arena), sizeof(type), (release)))

#endif
