/* What lies between these two marks in a public header is exported by libweft.so, and has C linkage in C++.
 * Everything else is hidden. */
#ifndef WEFT_API_H
#define WEFT_API_H

#ifdef __cplusplus
#define WEFT_API_BEGIN                                 \
    _Pragma("GCC visibility push(default)") extern "C" \
    {
#define WEFT_API_END \
    }                \
    _Pragma("GCC visibility pop")
#else
#define WEFT_API_BEGIN _Pragma("GCC visibility push(default)")
#define WEFT_API_END _Pragma("GCC visibility pop")
#endif

#endif
