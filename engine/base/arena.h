/* Memory that is released all at once. A graph and a plan each own one arena, so their many small parts need
 * no owners. Allocation never returns NULL: it jumps to the setjmp of the public call that is under way. */
#ifndef WEFT_BASE_ARENA_H
#define WEFT_BASE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "weft/status.h"

typedef struct {
    struct weft_chunk *chunks;
    jmp_buf out_of_memory;
} weft_arena;

/* Zeroed. */
void *weft_arena_allocate(weft_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *weft_arena_copy(weft_arena *arena, const void *from, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *weft_arena_vformat(weft_arena *arena, const char *format, va_list values) WEFT_PRINTF(2, 0);
char *weft_arena_format(weft_arena *arena, const char *format, ...) WEFT_PRINTF(2, 3);
/* Copies a string from malloc into the arena and frees it. NULL counts as out of memory. */
char *weft_arena_adopt(weft_arena *arena, char *text);
void weft_arena_release(weft_arena *arena);

#define WEFT_NEW(arena, type, count) ((type *)weft_arena_allocate((arena), (size_t)(count), sizeof(type)))

/* A growing array in an arena; all zeros is an empty one. A push may move the items. */
#define WEFT_LIST(type)      \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

void *weft_arena_grow(weft_arena *arena, void *items, int count, int *capacity, size_t size)
    __attribute__((returns_nonnull));

#define WEFT_PUSH(arena, list, ...)                                                                \
    ((list).items = weft_arena_grow((arena), (void *)(list).items, (list).count, &(list).capacity, \
                                    sizeof((list).items[0])),                                      \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

#define WEFT_EACH(index, list) for (int index = 0; (index) < (list).count; (index)++)

typedef WEFT_LIST(int) weft_ints;

/* The position of a value, or -1. */
int weft_ints_find(const weft_ints *list, int value);
/* The position of a value, which is pushed if it is missing. */
int weft_ints_add(weft_arena *arena, weft_ints *list, int value);

#define WEFT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WEFT_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
