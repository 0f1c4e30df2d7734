package io.weft.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DirectSends;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.ProducerRoute;
import io.weft.client.engine.SendStream;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.transport.PathSource;
import io.weft.it.simulation.Lockstep.Connection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Drives direct paths step by step, on a node that grants them as it does by default. */
abstract class DirectFixture {
  final Lockstep node = new Lockstep();
  final List<PathSource.Memory> memories = new ArrayList<>();

  /** The number in the body of the last message, which rises over all senders. */
  int sent;

  /** If set, the JMSXUserID that senders give their messages. */
  String claimedUser;

  void start(String... options) throws IOException {
    node.paths().log = memories;
    node.start(true, options);
  }

  static Inbox consume(Connection client, Address from) throws ClientException {
    return from.isTopic()
        ? client.engine.inboxes().subscribe(from, null, false)
        : client.engine.inboxes().consume(from, "", ConsumeMode.AT_LEAST_ONCE);
  }

  Inbox consume(Address from) throws ClientException {
    Inbox inbox = consume(node.connect(), from);
    node.settle();
    return inbox;
  }

  /** Keeps up steady traffic for so many seconds, which the inboxes take as it comes. */
  void stream(int seconds, List<Sender> senders, Inbox... inboxes) throws ClientException {
    for (int i = 0; i < 2 * seconds; i++) {
      for (int burst = 0; burst < 20; burst++) {
        for (Sender sender : senders) {
          sender.send(8);
        }
        takeAll(inboxes);
      }
      node.passHalfASecond();
      takeAll(inboxes);
    }
  }

  private void takeAll(Inbox... inboxes) {
    for (boolean moved = true; moved; ) {
      node.settle();
      moved = false;
      for (Inbox inbox : inboxes) {
        for (Delivery next = inbox.peek(); next != null; next = inbox.peek()) {
          inbox.take(next, null).acknowledge();
          moved = true;
        }
      }
    }
    node.settle();
  }

  /** Returns a sender whose next messages go direct, and numbers those from 1. */
  Sender goDirect(Address to, Inbox... inboxes) throws ClientException {
    Sender sender = new Sender(to);
    stream(3, List.of(sender), inboxes);
    assertThat(paths(to).open()).as(paths(to).whyNone()).isEqualTo(inboxes.length);
    sent = 0;
    return sender;
  }

  NodeSnapshot.Paths paths(Address of) {
    return node.row(of).paths();
  }

  /** Takes and acknowledges all that comes: each message's number, with a * if it is flagged. */
  List<String> drain(Inbox inbox) {
    List<String> all = new ArrayList<>();
    for (Delivery next = node.peek(inbox); next != null; next = node.peek(inbox)) {
      all.add(describe(next));
      inbox.take(next, null).acknowledge();
    }
    return all;
  }

  static String describe(Delivery delivery) {
    return Sent.numberOf(delivery.message()) + (delivery.count() > 1 ? "*" : "");
  }

  /** One session that sends as a producer does: direct if a path has room, and else by the node. */
  final class Sender {
    final Connection client;
    final SendStream stream;
    private final Address to;
    boolean persistent;

    /** If set, the length that its messages are filled up to. */
    int length;

    Sender(Address to) throws ClientException {
      this(node.connect(), to);
    }

    Sender(Connection client, Address to) throws ClientException {
      this.client = client;
      this.to = to;
      stream = client.session(to);
    }

    void send(int count) throws ClientException {
      pack(count);
      client.engine.flushAll();
    }

    void pack(int count) throws ClientException {
      DirectSends direct = client.engine.direct();
      for (int i = 0; i < count; i++) {
        ProducerRoute route = client.engine.routes().to(to);
        assertThat(node.reaches(() -> route.isOpen() && stream.isReady())).isTrue();
        MessageWriter writer =
            new MessageWriter(new Encoder(0), BodyType.BYTES, to)
                .id(stream.name(), stream.nextSequence())
                .persistent(persistent);
        if (claimedUser != null) {
          writer.property(PropertyNames.USER_ID, claimedUser);
        }
        byte[] bytes = writer.body().putInt(++sent).toArray();
        Encoded message = new Encoded(length == 0 ? bytes : Arrays.copyOf(bytes, length));
        if (route.isDirect() && direct.prepare(stream, route)) {
          direct.send(0, message, false);
        } else {
          direct.leaveIfJoined(route, "its consumers did not keep up");
          stream.send(route, 0, message);
        }
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Encoded(byte[] bytes) implements OutgoingMessage {
    @Override
    public void encode(Encoder out) {
      out.putRaw(bytes, 0, bytes.length);
    }

    @Override
    public long bodySize() {
      return Integer.BYTES;
    }

    @Override
    public void stamp(
        ProducerChannel.SendOptions options,
        long sent,
        long expiry,
        long due,
        long session,
        long sequence) {}

    @Override
    public void encodeHead(Encoder out) {
      throw new UnsupportedOperationException("It is small");
    }

    @Override
    public ByteBuffer frozenBody() {
      throw new UnsupportedOperationException("It is small");
    }
  }
}
