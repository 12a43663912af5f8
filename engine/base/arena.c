#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/holder.h"

/* AddressSanitizer sees a chunk as one object, unless it is told of the gaps between allocations. */
#ifdef WEFT_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 1 << 18 };

typedef struct holder {
    struct holder *next;
    void (*release)(void *data);
    max_align_t data[];
} holder;

struct weft_chunk {
    struct weft_chunk *next;
    holder *holders; /* that lie in it */
    size_t used, size;
    max_align_t data[];
};

void *weft_arena_allocate(weft_arena *arena, size_t count, size_t size)
{
    if (count > SIZE_MAX / 4 / size)
        longjmp(arena->out_of_memory, 1);
    const size_t align = _Alignof(max_align_t);
    const size_t bytes = (count * size + align - 1) / align * align + GAP_BYTES;
    struct weft_chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        const size_t room = WEFT_MAX(bytes, (size_t)CHUNK_BYTES);
        chunk = calloc(1, sizeof *chunk + room);
        if (!chunk)
            longjmp(arena->out_of_memory, 1);
        ASAN_POISON_MEMORY_REGION(chunk->data, room);
        chunk->size = room;
        chunk->next = arena->chunks;
        arena->chunks = chunk;
    }
    char *start = (char *)chunk->data + chunk->used;
    ASAN_UNPOISON_MEMORY_REGION(start, count * size);
    chunk->used += bytes;
    return start;
}

void *weft_arena_copy(weft_arena *arena, const void *from, size_t count, size_t size)
{
    void *to = weft_arena_allocate(arena, count, size);
    if (count)
        memcpy(to, from, count * size);
    return to;
}

char *weft_arena_vformat(weft_arena *arena, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = weft_arena_allocate(arena, size, 1);
    vsnprintf(text, size, format, values);
    return text;
}

char *weft_arena_format(weft_arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = weft_arena_vformat(arena, format, values);
    va_end(values);
    return text;
}

char *weft_arena_adopt(weft_arena *arena, char *text)
{
    const size_t size = text ? strlen(text) + 1 : 0;
    struct weft_chunk *chunk = text ? malloc(sizeof *chunk + size) : NULL;
    if (chunk) {
        *chunk = (struct weft_chunk){.next = arena->chunks, .used = size, .size = size};
        memcpy(chunk->data, text, size);
        arena->chunks = chunk;
    }
    free(text);
    if (!chunk)
        longjmp(arena->out_of_memory, 1);
    return (char *)chunk->data;
}

void *weft_arena_holder(weft_arena *arena, size_t size, void (*release)(void *holder))
{
    holder *added = weft_arena_allocate(arena, 1, sizeof *added + size);
    *added = (holder){arena->chunks->holders, release};
    arena->chunks->holders = added;
    return added->data;
}

void weft_arena_release(weft_arena *arena)
{
    while (arena->chunks) {
        struct weft_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        for (holder *held = chunk->holders; held; held = held->next)
            held->release(held->data);
        free(chunk);
    }
}

void *weft_arena_grow(weft_arena *arena, void *items, int count, int *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    if (count > INT32_MAX / 2)
        longjmp(arena->out_of_memory, 1);
    *capacity = count ? 2 * count : 2;
    void *grown = weft_arena_allocate(arena, (size_t)*capacity, size);
    if (items)
        memcpy(grown, items, (size_t)count * size);
    return grown;
}

int weft_ints_find(const weft_ints *list, int value)
{
    WEFT_EACH (at, *list)
        if (list->items[at] == value)
            return at;
    return -1;
}

int weft_ints_add(weft_arena *arena, weft_ints *list, int value)
{
    const int at = weft_ints_find(list, value);
    if (at >= 0)
        return at;
    WEFT_PUSH(arena, *list, value);
    return list->count - 1;
}
