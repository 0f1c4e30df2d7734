package io.weft.node.broker;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.codec.Decoder;
import io.weft.core.transport.FakeLink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One end of a link whose other end is the test. */
public final class SimulatedLink extends FakeLink {
  public void feed(ByteBuffer bytes) {
    assertDoesNotThrow(() -> peer().offer(bytes));
  }

  public boolean hasInput() {
    return !isClosed() && unread() > 0;
  }

  /** What has been offered since the last call, as frames without their lengths. */
  public List<byte[]> takeFrames() {
    List<byte[]> frames = new ArrayList<>();
    for (Decoder in = new Decoder(peer().takeArrived()); in.remaining() > 0; ) {
      int start = in.skip(in.getInt());
      frames.add(Arrays.copyOfRange(in.array(), start, in.position()));
    }
    return frames;
  }
}
