/* What every generated program starts with. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* pocl's convert_T and vloadN are library code that does not always fold back into one instruction. */
#ifdef __clang__
#define CONVERT(value, type) __builtin_convertvector(value, type)
#else
#define CONVERT(value, type) convert_##type(value)
#endif

/* The same goes for floor, which also takes long to compile. */
#if defined(__clang__) && __clang_major__ >= 14 && (defined(__x86_64__) || defined(__aarch64__))
#define FLOOR(value) __builtin_elementwise_floor(value)
#else
#define FLOOR(value) floor(value)
#endif

/* OpenCL's own prefetch does nothing on pocl. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void *)(ulong)(address))
#else
#define PREFETCH(address) (void)0
#endif

#define WEFT_UNALIGNED(type, lanes) typedef type##lanes type##lanes##_anywhere __attribute__((aligned(sizeof(type))));
#define WEFT_VECTORS_OF(type) WEFT_UNALIGNED(type, 2) WEFT_UNALIGNED(type, 4) WEFT_UNALIGNED(type, 8) WEFT_UNALIGNED(type, 16)
WEFT_VECTORS_OF(float)
WEFT_VECTORS_OF(uchar)
WEFT_VECTORS_OF(int)
WEFT_VECTORS_OF(long)
#ifdef cl_khr_fp64
WEFT_VECTORS_OF(double)
#endif
#define VECTOR_AT(type, cell) (*(global type##_anywhere *)&(cell))

/* One cell of a partial vector. LLVM 19 joins such loads, and then takes (a, a) for (b, a) if it has both. */
#if defined(__clang_major__) && __clang_major__ >= 19
#define WEFT_LONE(type, cell) (*(volatile global const type *)&(cell))
#else
#define WEFT_LONE(type, cell) (cell)
#endif

/* A look-up in a table that fits one register. */
#ifdef __AVX2__
#define PICK_float8(table, index) __builtin_ia32_permvarsf256(table, index)
#else
#define PICK_float8(table, index) shuffle(table, as_uint8(index))
#endif
#ifdef __AVX512F__
#define PICK_float16(table, index) __builtin_ia32_permvarsf512(table, index)
#else
#define PICK_float16(table, index) shuffle(table, as_uint16(index))
#endif

/* The first fault stays. */
#define RAISE(message) atomic_cmpxchg(fault, 0, message)
