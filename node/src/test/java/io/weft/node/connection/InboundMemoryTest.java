package io.weft.node.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.node.broker.SimulatedBroker;
import io.weft.node.broker.SimulatedInput;
import io.weft.node.broker.SimulatedInput.Action;
import io.weft.node.broker.SimulatedLink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The node's budget for what is arriving, which is 4 MiB here, on a clock that the test turns. */
class InboundMemoryTest {
  private static final int LENGTH = 5 << 20;
  private static final Address TOPIC = new Address(Address.Kind.TOPIC, "t");
  private static final byte[] MESSAGE =
      new MessageWriter(new Encoder(128), BodyType.BYTES, TOPIC)
          .id(1, 2)
          .property("n", 2)
          .property(PropertyNames.GROUP_ID, "v")
          .body()
          .putInt(7)
          .toArray();

  private final SimulatedBroker node = new SimulatedBroker(SimulatedBroker.newDisk());

  InboundMemoryTest() throws IOException {}

  @Test
  void aMessageThatDoesNotFitWaitsUnreadUntilTheOneBeforeItIsWhole() {
    SimulatedLink first = begin(0, LENGTH - 1);
    SimulatedLink second = begin(1, LENGTH);
    assertThat(first.hasInput()).isFalse();
    assertThat(second.hasInput()).isTrue();

    first.feed(ByteBuffer.allocate(1));
    node.settle();

    assertThat(List.of(first, second)).allMatch(InboundMemoryTest::isConfirmed);
  }

  @Test
  void aSenderThatStopsHalfWayIsClosedOnlyOnceAnotherWaitsForIt() {
    SimulatedLink stuck = begin(0, LENGTH / 2);
    tick(10);
    assertThat(node.pipe(0)).isSameAs(stuck);

    SimulatedLink waiting = begin(1, LENGTH);
    tick(6);

    assertThat(node.pipe(0)).isNotSameAs(stuck);
    assertThat(isConfirmed(waiting)).isTrue();
  }

  @Test
  void neitherASlowSenderNorOneThatWaitsForItPastItsHeartbeatIsClosed() {
    int step = 32 * 1024;
    SimulatedLink slow = begin(0, step);
    SimulatedLink waiting = begin(1, LENGTH);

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
    SimulatedLink waiting = begin(1, LENGTH);
    waiting.takeFrames();

    tick(1);
    node.settle();

    assertThat(waiting.takeFrames())
        .anyMatch(
            frame ->
                frame[0] == SimulatedInput.codeOf(FrameKind.ANSWER)
                    && frame[5] == Reply.CODEC.idOf(Reply.Queued.class));
  }

  /** Opens a connection, and gives it so many bytes of a large message. */
  private SimulatedLink begin(int who, int bytes) {
    SimulatedInput script =
        new SimulatedInput()
            .calls(who, new Request.Open(who + 1, 60_000, 0), new Request.OpenSession(0, who + 1))
            .calls(who, new Request.Bind(0, TOPIC))
            .frames(
                who,
                out -> {
                  SendFrame.beginLarge(out, 0, 0, SendFrame.CONFIRMED, LENGTH);
                  out.end();
                });
    node.play(script.toBytes());
    SimulatedLink pipe = node.pipe(who);
    pipe.feed(
        ByteBuffer.wrap(
            new Encoder(0)
                .putInt(1 + LENGTH)
                .putByte(SimulatedInput.codeOf(FrameKind.FRAGMENT))
                .toArray()));
    pipe.feed(ByteBuffer.wrap(Arrays.copyOf(MESSAGE, bytes)));
    node.settle();
    return pipe;
  }

  private void tick(int times) {
    for (int i = 0; i < times; i++) {
      node.play(new SimulatedInput().add(Action.TICK, 0).toBytes());
    }
  }

  private static boolean isConfirmed(SimulatedLink pipe) {
    return pipe.takeFrames().stream()
        .anyMatch(frame -> frame[0] == SimulatedInput.codeOf(FrameKind.CONFIRM));
  }
}
