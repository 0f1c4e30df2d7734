package io.weft.rdma;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class LinkPairTest {
  private static final long PATIENT_MILLIS = 30_000;

  /** What a faulty device does to the bytes of one send. */
  private interface Fault {
    void strike(ByteBuffer send) throws IOException;
  }

  private final ByteBuffer toNode = ByteBuffer.allocate(8192);
  private final ByteBuffer toClient = ByteBuffer.allocate(8192);

  @Test
  void moreThanALinkTakesAtOnceCrossesBothWays() throws IOException {
    pairWhoseNode(send -> {}, PATIENT_MILLIS).sendBothWays(30_000);
  }

  @Test
  void aRefusedSendIsNamedByItsSizeAndDirection() throws IOException {
    LinkPair pair =
        pairWhoseNode(
            send -> {
              if (send.remaining() > 32) {
                throw new IOException("ibv_post_send: Invalid argument");
              }
            },
            PATIENT_MILLIS);

    pair.sendBothWays(16);
    assertThatThrownBy(() -> pair.sendBothWays(100))
        .hasMessageContainingAll("100 bytes", "connecting end", "ibv_post_send");
  }

  @Test
  void aChangedByteIsFound() {
    LinkPair pair = pairWhoseNode(send -> send.put(70, (byte) ~send.get(70)), PATIENT_MILLIS);

    assertThatThrownBy(() -> pair.sendBothWays(100)).hasMessageContaining("damaged, from byte 70");
  }

  @Test
  void aLostSendEndsAtTheTimeLimit() {
    LinkPair pair = pairWhoseNode(send -> send.limit(0), 50);

    assertThatThrownBy(() -> pair.sendLargeBothWays(100)).hasMessageContaining("within 50 ms");
  }

  private LinkPair pairWhoseNode(Fault fault, long limitMillis) {
    return new LinkPair(
        new End(toNode, toClient, send -> {}), new End(toClient, toNode, fault), limitMillis);
  }

  private record End(ByteBuffer out, ByteBuffer in, Fault fault) implements Link {
    @Override
    public int offer(ByteBuffer bytes) throws IOException {
      ByteBuffer send = ByteBuffer.allocate(out.remaining());
      int taken = move(bytes, send);
      fault.strike(send.flip());
      out.put(send);
      return taken;
    }

    @Override
    public int poll(ByteBuffer into) {
      int count = move(in.flip(), into);
      in.compact();
      return count;
    }

    private static int move(ByteBuffer from, ByteBuffer to) {
      int count = Math.min(from.remaining(), to.remaining());
      to.put(from.slice(from.position(), count));
      from.position(from.position() + count);
      return count;
    }

    @Override
    public String scheme() {
      return "test";
    }

    @Override
    public void attach(Bell bell) {}

    @Override
    public void arm(boolean forCredit) {}

    @Override
    public void disarm() {}

    @Override
    public void close() {}
  }
}
