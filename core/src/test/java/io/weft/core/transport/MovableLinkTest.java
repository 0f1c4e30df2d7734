package io.weft.core.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.weft.core.wait.Sleeper;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MovableLinkTest {
  private static final int LENGTH = 2000;

  private final Sleeper sleeper = new Sleeper();

  MovableLinkTest() throws IOException {}

  @AfterEach
  void closeSleeper() {
    sleeper.close();
  }

  @Test
  void bothStreamsStayWholeWhereverTheMoveFalls() throws IOException {
    for (int seed = 0; seed < 500; seed++) {
      Run run = new Run(seed);
      run.steps(run.random.nextInt(600));
      Wire next = run.newWire();
      run.node.link.moveTo(next.far);
      run.steps(run.random.nextInt(20));
      run.client.link.moveTo(next);
      run.finish();
      assertThat(List.of(run.client.moves, run.node.moves)).as("seed %d", seed).containsOnly(1);
      assertThat(List.of(run.old, run.old.far)).allMatch(FakeLink::isClosed);
    }
  }

  @Test
  void aNewLinkThatDiesOrIsLeftUnusedCostsNothingAndALaterOneWorks() throws IOException {
    Run run = new Run(1);
    Wire dead = run.newWire();
    dead.close();
    run.client.link.moveTo(dead);
    run.node.link.moveTo(dead.far);
    run.steps(100);
    Wire unused = run.newWire().far;
    run.node.link.moveTo(unused);
    run.steps(100);
    assertThat(run.client.link.canMove()).isTrue();

    run.move();
    run.finish();
    assertThat(List.of(dead.far, unused)).allMatch(FakeLink::isClosed);
    assertThat(run.node.moves).isOne();
  }

  @Test
  void aLinkThatBreaksDuringAMoveEndsTheStreamOrDoesNoHarm() throws IOException {
    int lost = 0;
    for (int seed = 0; seed < 500; seed++) {
      Run run = new Run(seed);
      run.steps(100);
      Wire next = run.move();
      run.steps(run.random.nextInt(60));
      List<Wire> wires = List.of(run.old, run.old.far, next, next.far);
      wires.get(run.random.nextInt(wires.size())).close();
      try {
        run.finish();
      } catch (IOException e) {
        lost++;
      }
      run.client.link.close();
      run.node.link.close();
      assertThat(wires).as("seed %d", seed).allMatch(FakeLink::isClosed);
    }
    assertThat(lost).isBetween(100, 499);
  }

  @Test
  void aSecondMoveAndOneAfterCloseAreTurnedAway() throws IOException {
    Run run = new Run(2);
    run.move();
    run.steps(300);
    Wire second = run.move();
    run.finish();
    run.client.link.close();
    run.node.link.close();
    Wire late = run.move();
    assertThat(List.of(second, second.far, late, late.far)).allMatch(FakeLink::isClosed);
    assertThat(run.node.moves).isOne();
  }

  @Test
  void anOffsetBehindWhatWasReadEndsTheLink() throws IOException {
    Run run = new Run(3);
    run.steps(300);
    FakeLink next = new FakeLink();
    next.offer(ByteBuffer.allocate(Long.BYTES).putLong(0, 1));
    run.node.link.moveTo(next.peer());
    assertThatIOException().isThrownBy(run::finish).withMessageContaining("declared");
  }

  /** A default method that is not passed on would hide what the new link can do. */
  @Test
  void everyMethodOfALinkIsPassedOn() {
    assertThat(Stream.of(MovableClientLink.class, MovableNodeLink.class))
        .allSatisfy(type -> assertThat(type.getMethods()).noneMatch(Method::isDefault));
  }

  /**
   * Has little credit, which returns only in a poll. Its close loses what the peer has not read.
   */
  private static final class Wire extends FakeLink {
    private static final int WINDOW = 40;

    private final Random random;
    private final ArrayDeque<Byte> arrived = new ArrayDeque<>();
    private Wire far;
    private int credit = WINDOW;

    Wire(Random random) {
      this.random = random;
    }

    @Override
    public int offer(ByteBuffer bytes) throws IOException {
      checkBothOpen();
      int count = random.nextInt(Math.min(credit, bytes.remaining()) + 1);
      credit -= count;
      for (int i = 0; i < count; i++) {
        far.arrived.add(bytes.get());
      }
      return count;
    }

    @Override
    public int poll(ByteBuffer into) throws IOException {
      checkBothOpen();
      credit = WINDOW - far.arrived.size();
      int count = random.nextInt(Math.min(arrived.size(), into.remaining()) + 1);
      for (int i = 0; i < count; i++) {
        into.put(arrived.remove());
      }
      return count;
    }

    private void checkBothOpen() throws IOException {
      if (isClosed() || far.isClosed()) {
        throw new EOFException("the link is closed");
      }
    }
  }

  /** One end, which sends the same bytes that it expects. */
  private final class End<L extends Link> {
    final MovableLink<L> link;
    final byte[] stream;
    int sent;
    int received;
    int moves;

    End(MovableLink<L> link, byte[] stream) throws IOException {
      this.link = link;
      this.stream = stream;
      link.attach(sleeper.newBell(() -> {}));
      link.onMoved(() -> moves++);
    }

    void step(Random random) throws IOException {
      int size = random.nextInt(30);
      if (random.nextBoolean()) {
        ByteBuffer part = ByteBuffer.wrap(stream, sent, Math.min(size, LENGTH - sent));
        sent += random.nextBoolean() ? link.offer(part) : link.offerLarge(part);
      } else {
        byte[] into = new byte[size];
        int count = link.poll(ByteBuffer.wrap(into));
        assertThat(Arrays.equals(into, 0, count, stream, received, received + count)).isTrue();
        received += count;
      }
    }
  }

  private final class Run {
    final Random random;
    final Wire old;
    final End<ClientLink> client;
    final End<NodeLink> node;

    Run(int seed) throws IOException {
      random = new Random(seed);
      byte[] stream = new byte[LENGTH];
      random.nextBytes(stream);
      old = newWire();
      client = new End<>(new MovableClientLink(old), stream);
      node = new End<>(new MovableNodeLink(old.far, () -> {}), stream);
    }

    Wire newWire() {
      Wire near = new Wire(random);
      near.far = new Wire(random);
      near.far.far = near;
      return near;
    }

    Wire move() {
      Wire next = newWire();
      node.link.moveTo(next.far);
      client.link.moveTo(next);
      return next;
    }

    void steps(int count) throws IOException {
      for (int i = 0; i < count; i++) {
        (random.nextBoolean() ? client : node).step(random);
      }
    }

    void finish() throws IOException {
      for (int round = 0; client.received < LENGTH || node.received < LENGTH; round++) {
        assertThat(round).as("rounds without an end").isLessThan(1000);
        steps(100);
      }
    }
  }
}
