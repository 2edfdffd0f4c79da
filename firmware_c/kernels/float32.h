/* Every float32 step must round to float32. Where registers are wider (x87), some compilers
 * round only on a store to memory, so force one. */
#ifndef FW_FLOAT32_H
#define FW_FLOAT32_H

#include <float.h>

#if FLT_EVAL_METHOD == 0
typedef float fw_float32;
#else
typedef volatile float fw_float32;
#endif

#endif
