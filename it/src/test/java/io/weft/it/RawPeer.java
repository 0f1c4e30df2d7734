package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.hello.Dialer;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Partitioning;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** A client that finishes the hello properly, and then sends whatever a test likes. */
public final class RawPeer implements AutoCloseable {
  private static final AtomicLong ORIGINS = new AtomicLong();

  private final FrameWriter writer = new FrameWriter();
  private final FrameReader reader = new FrameReader();
  private final ClientLink link;
  private final Reply.Opened parameters;

  public RawPeer(String url) throws IOException {
    this(url, false);
  }

  /** {@code direct} is whether it asks for direct paths. */
  public RawPeer(String url, boolean direct) throws IOException {
    this(dial(ConnectionUrl.parse(url)), direct);
  }

  /** Takes over a link whose hello is over. */
  public RawPeer(ClientLink link, boolean direct) throws IOException {
    this.link = link;
    long origin = ORIGINS.incrementAndGet();
    parameters = (Reply.Opened) call(new Request.Open(origin, 600_000, 0, direct));
    call(new Request.OpenSession(0, origin));
  }

  private static ClientLink dial(ConnectionUrl url) throws IOException {
    return Dialer.dial(url.endpoints().get(0), url.settings());
  }

  public Partitioning partitioning() {
    return parameters.partitioning();
  }

  public ClientLink link() {
    return link;
  }

  public int maxMessageSize() {
    return parameters.maxMessageSize();
  }

  /** Returns the answer, and passes over all other frames. */
  public Reply call(Request request) throws IOException {
    CallFrame.write(writer, 1, request);
    return await(1, Reply.class);
  }

  /** Makes a call that wants no answer. */
  public void tell(Request request) throws IOException {
    CallFrame.write(writer, 0, request);
    writer.flush(link);
  }

  /** Returns the next notification of a type, and passes over all other frames. */
  public <T extends Reply> T await(Class<T> type) throws IOException {
    return await(0, type);
  }

  private <T extends Reply> T await(int call, Class<T> type) throws IOException {
    for (Deadline deadline = Deadline.afterMillis(TestNode.PATIENCE_MILLIS); ; Thread.yield()) {
      for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
        if (kind == FrameKind.ANSWER && reader.body().getInt() == call) {
          Reply reply = Reply.CODEC.read(reader.body());
          if (type.isInstance(reply)) {
            return type.cast(reply);
          }
        }
      }
      assertThat(deadline.hasPassed()).as("patience has run out").isFalse();
      writer.flush(link);
      reader.poll(link);
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
