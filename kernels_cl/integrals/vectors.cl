/* Short vectors of the node's real type, for all bodies of the integrals. */
#define JOINED(a, b) a##b
#define VECTOR_OF(type, width) JOINED(type, width)
#define real2 VECTOR_OF(real, 2)
#define real4 VECTOR_OF(real, 4)
#define real8 VECTOR_OF(real, 8)

/* These expand `type` first, which the engine's macros paste as it is. */
#define UNALIGNED(type, cell) VECTOR_AT(type, cell)
#define TWO_AT(cell) UNALIGNED(real2, cell)
#define FOUR_AT(cell) UNALIGNED(real4, cell)
#define CONVERTED(value, type) CONVERT(value, type)

#define INLINE __attribute__((always_inline)) static inline

/* A phase is (re, im), followed by the same times the radius if the parts include Qr. */
#define PHASE_WIDTH(parts) ((parts) > 1 ? 4 : 2)
#define PANEL_VECTORS(tiles, channels, parts) ((tiles) * (channels) * (parts) * 2)
