/* The accelerator as its driver sees it: registers and their rules, with no clock or pipeline.
 *
 * An access returns NULL, or how it broke the contract: the rest of a sentence about the driver.
 */
#ifndef REGISTER_MODEL_H
#define REGISTER_MODEL_H

#include <stdint.h>

void model_power_on(void);
const char *model_write(uint32_t address, uint32_t word);
const char *model_read(uint32_t address, uint32_t *word);

#endif
