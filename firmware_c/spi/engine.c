#include "engine.h"

enum {
    NOP = 0x00,
    WRITE_RAM = 0x01,
    READ_RAM = 0x02,
    RESET = 0x0F,
    SET_BASE = 0x10,
    SET_NET_TYPE = 0x11,
    START = 0x20,
    STATUS = 0x21,
    READ_OUTPUT = 0x22,
    RUN_NETWORK = 0x23,
    READ_CONFIG = 0x30
};

/* Bytes of RAM in one frame. With its head, that fits the 4 KiB that many SPI drivers take. */
enum { BURST = 4090 };

static fw_spi_result frame(const fw_spi *spi, const uint8_t *head, size_t head_size,
                           const uint8_t *send, uint8_t *receive, size_t size)
{
    const int failed = spi->transfer(spi->context, head, head_size, send, receive, size);
    return failed ? FW_SPI_LINK_ERROR : FW_SPI_OK;
}

static fw_spi_result tell(const fw_spi *spi, uint8_t opcode, const uint8_t *payload, size_t size)
{
    return frame(spi, &opcode, 1, payload, NULL, size);
}

static fw_spi_result ask(const fw_spi *spi, uint8_t opcode, uint8_t *response, size_t size)
{
    return frame(spi, &opcode, 1, NULL, response, size);
}

static uint16_t big_endian(const uint8_t *bytes)
{
    return (uint16_t)((unsigned)bytes[0] << 8 | bytes[1]);
}

static fw_spi_result access_ram(const fw_spi *spi, uint32_t address, const uint8_t *send,
                                uint8_t *receive, size_t size)
{
    fw_spi_result result = FW_SPI_OK;

    while (size > 0 && result == FW_SPI_OK) {
        const uint16_t length = (uint16_t)(size < BURST ? size : BURST);
        const uint8_t head[] = {send ? WRITE_RAM : READ_RAM, (uint8_t)(address >> 16),
                                (uint8_t)(address >> 8),     (uint8_t)address,
                                (uint8_t)(length >> 8),      (uint8_t)length};

        result = frame(spi, head, sizeof head, send, receive, length);
        if (send) {
            send += length;
        } else {
            receive += length;
        }
        address += length;
        size -= length;
    }
    return result;
}

fw_spi_result fw_spi_nop(const fw_spi *spi)
{
    return tell(spi, NOP, NULL, 0);
}

fw_spi_result fw_spi_reset(const fw_spi *spi)
{
    return tell(spi, RESET, NULL, 0);
}

fw_spi_result fw_spi_read_config(const fw_spi *spi, fw_spi_config *config)
{
    uint8_t bytes[11];
    const fw_spi_result result = ask(spi, READ_CONFIG, bytes, sizeof bytes);

    if (result == FW_SPI_OK) {
        config->addr_width = bytes[0];
        config->n_inputs = big_endian(bytes + 1);
        config->n_neurons = bytes[3];
        config->parallel = bytes[4];
        config->data_width = bytes[5];
        config->version = big_endian(bytes + 6);
        config->n_total = big_endian(bytes + 8);
        config->graphs = bytes[10] & 1;
    }
    return result;
}

fw_spi_result fw_spi_write_ram(const fw_spi *spi, uint32_t address, const void *data, size_t size)
{
    return access_ram(spi, address, data, NULL, size);
}

fw_spi_result fw_spi_read_ram(const fw_spi *spi, uint32_t address, void *data, size_t size)
{
    return access_ram(spi, address, NULL, data, size);
}

fw_spi_result fw_spi_set_base(const fw_spi *spi, fw_spi_selector selector, uint32_t value)
{
    const uint8_t payload[] = {(uint8_t)selector, (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                               (uint8_t)value};
    return tell(spi, SET_BASE, payload, sizeof payload);
}

fw_spi_result fw_spi_set_net_type(const fw_spi *spi, fw_spi_net_type type)
{
    const uint8_t payload = (uint8_t)type;
    return tell(spi, SET_NET_TYPE, &payload, 1);
}

fw_spi_result fw_spi_start(const fw_spi *spi)
{
    return tell(spi, START, NULL, 0);
}

fw_spi_result fw_spi_run_network(const fw_spi *spi, uint8_t num_layers)
{
    return tell(spi, RUN_NETWORK, &num_layers, 1);
}

fw_spi_result fw_spi_status(const fw_spi *spi, uint8_t *status)
{
    return ask(spi, STATUS, status, 1);
}

fw_spi_result fw_spi_wait(const fw_spi *spi, uint32_t max_polls)
{
    while (max_polls-- > 0) {
        uint8_t status;

        if (fw_spi_status(spi, &status) != FW_SPI_OK) {
            return FW_SPI_LINK_ERROR;
        }
        if (status & FW_SPI_BUSY) {
            continue; /* done and err may be left from an earlier run */
        }
        if (status & FW_SPI_ERR) {
            return fw_spi_reset(spi) == FW_SPI_OK ? FW_SPI_FAULT : FW_SPI_LINK_ERROR;
        }
        if (status & FW_SPI_DONE) {
            return FW_SPI_OK;
        }
    }
    return FW_SPI_TIMEOUT;
}

fw_spi_result fw_spi_read_output(const fw_spi *spi, void *outputs, size_t count)
{
    return ask(spi, READ_OUTPUT, outputs, count);
}

fw_spi_result fw_spi_play(const fw_spi *spi, const uint8_t *program, size_t size)
{
    fw_spi_result result = FW_SPI_OK;

    while (size > 0 && result == FW_SPI_OK) {
        const size_t length = size < 2 ? 0 : big_endian(program);

        if (length == 0 || length > size - 2) {
            return FW_SPI_BAD_PROGRAM;
        }
        result = frame(spi, program + 2, length, NULL, NULL, 0);
        program += 2 + length;
        size -= 2 + length;
    }
    return result;
}
