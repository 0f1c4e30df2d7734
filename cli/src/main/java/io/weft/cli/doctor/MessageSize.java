package io.weft.cli.doctor;

/** The sizes of body at which a link works in different ways, from the smallest. */
enum MessageSize {
  INLINE(16, "inline, if the device takes it"),
  SMALL_BUFFER(1500, "one small buffer"),
  ONE_BUFFER(7000, "one 8 KiB buffer"),
  SEVERAL_BUFFERS(30_000, "several buffers"),
  LARGE(1 << 20, "a large message");

  final int bytes;
  final String carriage;

  MessageSize(int bytes, String carriage) {
    this.bytes = bytes;
    this.carriage = carriage;
  }
}
