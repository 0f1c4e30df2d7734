package io.weft.it.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.it.fuzz.Script.Action;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The node's budget for what is arriving, which is 4 MiB here, on a clock that the test turns. */
class InboundMemoryTest {
  private static final int LENGTH = 5 << 20;

  private final SteppedNode node = new SteppedNode(SteppedNode.newDisk());

  InboundMemoryTest() throws IOException {}

  @Test
  void aMessageThatDoesNotFitWaitsUnreadUntilTheOneBeforeItIsWhole() {
    Pipe first = begin(0, LENGTH - 1);
    Pipe second = begin(1, LENGTH);
    assertThat(first.hasInput()).isFalse();
    assertThat(second.hasInput()).isTrue();

    first.feed(ByteBuffer.allocate(1));
    node.settle();

    assertThat(List.of(first, second)).allMatch(InboundMemoryTest::isConfirmed);
  }

  @Test
  void aSenderThatStopsHalfWayIsClosedOnlyOnceAnotherWaitsForIt() {
    Pipe stuck = begin(0, LENGTH / 2);
    tick(10);
    assertThat(node.pipe(0)).isSameAs(stuck);

    Pipe waiting = begin(1, LENGTH);
    tick(6);

    assertThat(node.pipe(0)).isNotSameAs(stuck);
    assertThat(isConfirmed(waiting)).isTrue();
  }

  @Test
  void neitherASlowSenderNorOneThatWaitsForItPastItsHeartbeatIsClosed() {
    int step = 32 * 1024;
    Pipe slow = begin(0, step);
    Pipe waiting = begin(1, LENGTH);

    for (int sent = step; sent < LENGTH; sent += step) {
      tick(1);
      slow.feed(ByteBuffer.allocate(step));
    }
    node.settle();

    assertThat(List.of(slow, waiting)).allMatch(InboundMemoryTest::isConfirmed);
  }

  @Test
  void oneThatWaitsIsToldThatTheNodeIsAlive() {
    begin(0, 64 * 1024);
    Pipe waiting = begin(1, LENGTH);
    waiting.takeFrames();

    tick(1);
    node.settle();

    assertThat(waiting.takeFrames())
        .anyMatch(
            frame ->
                frame[0] == Script.codeOf(FrameKind.ANSWER)
                    && frame[5] == Reply.CODEC.idOf(Reply.Queued.class));
  }

  /** Opens a connection, and gives it so many bytes of a large message. */
  private Pipe begin(int who, int bytes) {
    Script script =
        new Script()
            .calls(who, new Request.Open(who + 1, 60_000, 0), new Request.OpenSession(0, who + 1))
            .calls(who, new Request.Bind(0, Samples.TOPIC))
            .frames(
                who,
                out -> {
                  SendFrame.beginLarge(out, 0, 0, SendFrame.CONFIRMED, LENGTH);
                  out.end();
                });
    node.play(script.toBytes());
    Pipe pipe = node.pipe(who);
    pipe.feed(
        ByteBuffer.wrap(
            new Encoder(0)
                .putInt(1 + LENGTH)
                .putByte(Script.codeOf(FrameKind.FRAGMENT))
                .toArray()));
    pipe.feed(ByteBuffer.wrap(Arrays.copyOf(Samples.message(Samples.TOPIC, 2), bytes)));
    node.settle();
    return pipe;
  }

  private void tick(int times) {
    for (int i = 0; i < times; i++) {
      node.play(new Script().add(Action.TICK, 0).toBytes());
    }
  }

  private static boolean isConfirmed(Pipe pipe) {
    return pipe.takeFrames().stream()
        .anyMatch(frame -> frame[0] == Script.codeOf(FrameKind.CONFIRM));
  }
}
