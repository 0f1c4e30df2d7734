package io.weft.it.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.codec.Decoder;
import io.weft.core.feed.Feed;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A client with no JMS above it, driven by the test's thread. It sleeps only on its bell. */
final class RawClient implements AutoCloseable {
  /** Long, because these tests also run in an emulated guest. */
  static final long PATIENCE_MILLIS = 120_000;

  private static final int WINDOW = 4096;

  final FrameWriter writer = new FrameWriter();

  /** Whether it ignores the bytes that come with a notice. */
  boolean readsEveryByte;

  private final FrameReader reader = new FrameReader();
  private final Sleeper sleeper = new Sleeper();
  private final Map<Integer, Reply> answers = new HashMap<>();
  private final ClientLink link;
  private @Nullable Feed feed;
  private int maxMessageSize;
  private int lastCall;
  private long credit;
  private long confirmed;

  private interface Condition {
    boolean holds() throws IOException;
  }

  RawClient(ClientLink link) throws IOException {
    this.link = link;
    link.attach(sleeper.newBell(() -> {}));
  }

  void open(long origin) throws IOException {
    maxMessageSize = ((Reply.Opened) call(Frames.open(origin))).maxMessageSize();
    call(Frames.openSession(origin));
    call(Frames.bind());
  }

  Reply call(Request request) throws IOException {
    int call = ++lastCall;
    CallFrame.write(writer, call, request);
    await(() -> answers.containsKey(call));
    Reply reply = answers.remove(call);
    assertThat(reply).isNotInstanceOf(Reply.Failed.class);
    return reply;
  }

  /** Subscribes, and tells whether this transport has a view of the ring to wrap. */
  boolean subscribe(UnaryOperator<RingView> wrapper) throws IOException {
    Reply.Subscribed start = (Reply.Subscribed) call(Frames.subscribe());
    feed =
        new Feed(
            (keep, from, until) -> Frames.fetch(writer, keep, from, until),
            start.position(),
            start.capacity(),
            WINDOW,
            maxMessageSize);
    if (start.descriptor().length == 0) {
      return false;
    }
    RingView view = wrapper.apply(link.view(start.descriptor()));
    feed.use(view);
    call(view.hearsNotices() ? Frames.hearsNotices() : Frames.wantNotices());
    return true;
  }

  /** Returns once the node has them all. */
  void publish(List<byte[]> messages) throws IOException {
    for (byte[] message : messages) {
      await(() -> credit > 0);
      Frames.send(writer, message);
      credit -= FrameKind.cost(message.length);
    }
    long last = Envelope.sequence(messages.get(messages.size() - 1), 0);
    await(() -> confirmed == last);
  }

  byte[] receive() throws IOException {
    Feed open = Objects.requireNonNull(feed);
    await(() -> open.peek() >= 0);
    assertThat(open.peek()).isNotNegative();
    byte[] message = open.message();
    open.advance();
    return message;
  }

  /** Asks the node, and tells whether its log ends where this subscriber is. */
  boolean isAtHead() throws IOException {
    call(Frames.drain());
    Feed open = Objects.requireNonNull(feed);
    return open.position() == open.confirmedHead() && open.peek() < 0;
  }

  void sendRaw(byte[] bytes) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    await(() -> link.offer(rest) >= 0 && !rest.hasRemaining());
  }

  /** Sends what has been written, and throws once the node has closed the link. */
  void runUntilClosed() throws IOException {
    await(() -> false);
  }

  private void await(Condition condition) throws IOException {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (!condition.holds()) {
      writer.flush(link);
      link.arm(writer.pending() > 0);
      if (!poll() && !condition.holds() && writer.flush(link) == 0) {
        sleeper.sleep(deadline.remainingMillis());
      }
      link.disarm();
      assertThat(deadline.hasPassed()).as("patience has run out").isFalse();
    }
  }

  private boolean poll() throws IOException {
    boolean moved = reader.poll(link) > 0;
    for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
      Decoder frame = reader.body();
      int id = frame.getInt();
      if (kind == FrameKind.ANSWER) {
        answers.put(id, Reply.CODEC.read(frame));
      } else if (kind == FrameKind.CREDIT) {
        credit += frame.getInt();
      } else if (kind == FrameKind.CONFIRM) {
        confirmed = frame.getLong();
      } else if (kind == FrameKind.NOTICE && feed != null) {
        feed.onNotice(
            frame.getLong(),
            frame.array(),
            frame.position(),
            readsEveryByte ? 0 : frame.remaining());
      } else if (kind == FrameKind.LOG && feed != null) {
        feed.onLog(
            frame.getLong(), frame.getLong(), frame.array(), frame.position(), frame.remaining());
      }
    }
    return moved;
  }

  @Override
  public void close() {
    Quietly.close(feed);
    link.close();
    sleeper.close();
  }
}
