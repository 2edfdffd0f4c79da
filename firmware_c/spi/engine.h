/* The host's driver for the SPI network engine: every command, over one transfer function.
 *
 * It needs no heap, no buffers and no C library. Leave RAM and registers alone while a run is busy.
 */
#ifndef FW_SPI_ENGINE_H
#define FW_SPI_ENGINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FW_SPI_OK = 0,
    FW_SPI_LINK_ERROR = 1, /* the transfer function failed */
    FW_SPI_TIMEOUT = 2,    /* the run showed neither done nor err */
    FW_SPI_FAULT = 3,      /* the engine found the graph faulty */
    FW_SPI_BAD_PROGRAM = 4 /* a frame is empty, or runs past the program's end */
} fw_spi_result;

enum { FW_SPI_BUSY = 1, FW_SPI_DONE = 2, FW_SPI_ERR = 4 }; /* the bits of STATUS */

typedef enum { FW_SPI_DENSE = 1, FW_SPI_GRAPH = 2 } fw_spi_net_type;

typedef enum {
    FW_SPI_X_BASE,
    FW_SPI_W_BASE,
    FW_SPI_BIAS_ADDR,
    FW_SPI_TABLE_BASE,
    FW_SPI_BUF_A_BASE, /* also where a graph's outputs go */
    FW_SPI_BUF_B_BASE,
    FW_SPI_ACTIVATION,
    FW_SPI_N_INPUTS,
    FW_SPI_N_NEURONS,
    FW_SPI_NUM_NEURONS_GRAPH,
    FW_SPI_N_OUT
} fw_spi_selector;

typedef struct {
    /* One frame in SPI mode 0. Lower chip select; send `head`, whose first byte is the opcode;
     * clock `size` more bytes, from `send` if it is not NULL, else zeros whose replies go to
     * `receive`; raise chip select. Return 0 if all went well. */
    int (*transfer)(void *context, const uint8_t *head, size_t head_size, const uint8_t *send,
                    uint8_t *receive, size_t size);
    void *context;
} fw_spi;

typedef struct {
    uint8_t addr_width;
    uint16_t n_inputs;
    uint8_t n_neurons; /* its low byte */
    uint8_t parallel;
    uint8_t data_width;
    uint16_t version;
    uint16_t n_total;
    uint8_t graphs; /* whether it runs them */
} fw_spi_config;

fw_spi_result fw_spi_nop(const fw_spi *spi);
fw_spi_result fw_spi_reset(const fw_spi *spi);
fw_spi_result fw_spi_read_config(const fw_spi *spi, fw_spi_config *config);

/* Any size: these take as many frames as they need. */
fw_spi_result fw_spi_write_ram(const fw_spi *spi, uint32_t address, const void *data, size_t size);
fw_spi_result fw_spi_read_ram(const fw_spi *spi, uint32_t address, void *data, size_t size);

fw_spi_result fw_spi_set_base(const fw_spi *spi, fw_spi_selector selector, uint32_t value);
fw_spi_result fw_spi_set_net_type(const fw_spi *spi, fw_spi_net_type type);

/* Begin one dense layer from the registers, or the network in the table. */
fw_spi_result fw_spi_start(const fw_spi *spi);
fw_spi_result fw_spi_run_network(const fw_spi *spi, uint8_t num_layers);

/* A read that reports done also clears it. */
fw_spi_result fw_spi_status(const fw_spi *spi, uint8_t *status);

/* Poll until the run is over, at most `max_polls` times; a poll takes 16 periods of SCLK.
 * After a fault it sends RESET, without which some engines finish no more dense runs. */
fw_spi_result fw_spi_wait(const fw_spi *spi, uint32_t max_polls);

/* The last dense layer. Some engines give only its first few neurons: prefer its buffer. */
fw_spi_result fw_spi_read_output(const fw_spi *spi, void *outputs, size_t count);

/* Send the frames that `firstbyte netasm --out` wrote, of which the last begins the run. */
fw_spi_result fw_spi_play(const fw_spi *spi, const uint8_t *program, size_t size);

#ifdef __cplusplus
}
#endif

#endif
