/* Showing firstbyte the layers of C or C++ that has its model compiled in.
 *
 *     void fb_run(const void *input) {
 *         conv(input, a);  FB_TAP("conv1", a, 25088);
 *         pool(a, b);      FB_TAP("pool1", b, 6272);
 *     }
 *
 * FB_TAP(name, data, size)          copies `size` bytes at once, so buffers may be reused
 * FB_TAP_CHW(name, data, size)      the same, of a layer whose channels come first
 * FB_TAP_TENSOR(index, data, size)  the same, by the tensor's index in the .tflite file
 * FB_CLASS(index)                   optional: the class that the firmware picked
 * FB_FILL(buffer, size)             optional, before a layer: junk, so that unwritten bytes show
 * FB_CASE(number)                   in a log: the input that the next taps are of, from 0
 *
 * firstbyte defines FIRSTBYTE when it compiles. In any other build the macros are nothing, unless
 * FB_PUTCHAR(c) is defined to send a character: then they print a log for `dump:` to read.
 */
#ifndef FIRSTBYTE_H
#define FIRSTBYTE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Run the model on one input's codes, HWC. Several inputs follow one another. */
void fb_run(const void *input);

static inline const char *fb_decimal(uint32_t value, char digits[11]) {
    char *first = digits + 10;
    *first = 0;
    do *--first = (char)('0' + value % 10);
    while (value /= 10);
    return first;
}

#if defined(FIRSTBYTE)

void fb_tap(const char *name, const void *data, size_t size);
void fb_fill(void *buffer, size_t size);
#define FB_FILL(buffer, size) fb_fill((void *)(buffer), size)
#define FB_CASE(number) ((void)(number))

#elif defined(FB_PUTCHAR)

__attribute__((weak)) uint32_t fb_case; /* weak, so that all files share one */
#define FB_FILL(buffer, size) ((void)(buffer), (void)(size))
#define FB_CASE(number) ((void)(fb_case = (uint32_t)(number)))

/* Each of these sends text, and returns the line's CRC-32 so far. */
static inline uint32_t fb_put(uint32_t crc, const char *text) {
    for (; *text; text++) {
        FB_PUTCHAR(*text);
        crc ^= (uint8_t)*text;
        for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320u : 0);
    }
    return crc;
}

static inline uint32_t fb_put_hex(uint32_t crc, uint32_t value, int digits) {
    while (digits--) {
        const char digit[] = {"0123456789abcdef"[value >> 4 * digits & 15], 0};
        crc = fb_put(crc, digit);
    }
    return crc;
}

static inline void fb_tap(const char *name, const void *data, size_t size) {
    char digits[11];
    for (size_t at = 0; at < size;) {
        uint32_t crc = fb_put(0xFFFFFFFFu, "FB_TAP ");
        crc = fb_put(fb_put(crc, fb_decimal(fb_case, digits)), " ");
        crc = fb_put(fb_put(crc, name), " ");
        crc = fb_put(fb_put(crc, fb_decimal((uint32_t)at, digits)), "/");
        crc = fb_put(fb_put(crc, fb_decimal((uint32_t)size, digits)), " ");
        do crc = fb_put_hex(crc, ((const uint8_t *)data)[at], 2);
        while (++at < size && at % 64);
        fb_put(0, " ");
        fb_put(fb_put_hex(0, ~crc, 8), "\n");
    }
}

#endif

#if defined(FIRSTBYTE) || defined(FB_PUTCHAR)

static inline void fb_tap_tensor(uint32_t index, const void *data, size_t size) {
    char digits[11];
    fb_tap(fb_decimal(index, digits), data, size);
}

static inline void fb_class(int32_t index) { fb_tap("class", &index, sizeof index); }

#define FB_TAP(name, data, size) fb_tap(name, (const void *)(data), size)
#define FB_TAP_TENSOR(index, data, size) fb_tap_tensor(index, (const void *)(data), size)
#define FB_CLASS(index) fb_class((int32_t)(index))

#else /* No code, unless an argument has a side effect. */

#define FB_TAP(name, data, size) ((void)(name), (void)(data), (void)(size))
#define FB_TAP_TENSOR(index, data, size) FB_TAP(index, data, size)
#define FB_CLASS(index) ((void)(index))
#define FB_FILL(buffer, size) FB_TAP("", buffer, size)
#define FB_CASE(number) ((void)(number))

#endif

#define FB_TAP_CHW(name, data, size) FB_TAP(name ".chw", data, size)

#ifdef __cplusplus
}
#endif

#endif
