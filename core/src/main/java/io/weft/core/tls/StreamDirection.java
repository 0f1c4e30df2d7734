package io.weft.core.tls;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One direction of a non-blocking stream, such as a socket's {@code read} or {@code write}. */
public interface StreamDirection {
  /** Moves what it can at once, and returns how many bytes; -1 at the end of the stream. */
  int move(ByteBuffer bytes) throws IOException;
}
