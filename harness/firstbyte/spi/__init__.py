"""The SPI network engine's protocol, apart from any implementation. See docs/spi.md."""
