package io.weft.micro.stress;

import static io.weft.micro.stress.Spares.unchecked;

import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Sleeper;
import io.weft.fallback.local.LocalLinks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * A test fixture: a memory link whose node end writes and whose client end reads, each with a bell.
 */
final class Ends {
  final NodeLink writer;
  final ClientLink reader;

  private final Sleeper sleeper = new Sleeper();
  private final ByteBuffer out = ByteBuffer.allocate(64 * 1024);
  private final ByteBuffer in = ByteBuffer.allocate(64 * 1024);

  Ends() throws IOException {
    InProcess.Pair pair = new LocalLinks().newPair();
    writer = pair.node();
    reader = pair.client();
    writer.attach(sleeper.newBell(() -> {}));
    reader.attach(sleeper.newBell(() -> {}));
  }

  /** Offers {@code length} bytes that start with {@code value}, and returns how many were taken. */
  int write(long value, int length) {
    return unchecked(() -> writer.offer(out.clear().putLong(0, value).limit(length)));
  }

  /** Polls for up to {@code length} bytes, and returns how many arrived. */
  int read(int length) {
    return unchecked(() -> reader.poll(in.clear().limit(length)));
  }

  long valueRead() {
    return in.getLong(0);
  }

  static void arm(Link end, boolean forCredit) {
    try {
      end.arm(forCredit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Disarms both ends, and tells whether a bell has rung since the last call. */
  boolean wake() {
    writer.disarm();
    reader.disarm();
    return sleeper.runTasks() > 0;
  }
}
