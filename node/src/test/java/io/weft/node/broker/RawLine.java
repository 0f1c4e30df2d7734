package io.weft.node.broker;

import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.transport.FakeLink;
import io.weft.node.access.Caller;
import io.weft.node.connection.ClientConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Both ends of a link, with the broker's turns taken as they are needed. */
final class RawLine {
  final ClientConnection peer;
  long deliveries;
  private final Broker broker;
  final FakeLink near = new FakeLink();
  final FrameWriter writer = new FrameWriter();
  final List<Reply> heard = new ArrayList<>();
  private final FrameReader reader = new FrameReader();

  RawLine(Broker broker, Caller caller) {
    this.broker = broker;
    peer = broker.accept(near.peer(), caller, () -> {});
  }

  Reply call(Request request) {
    CallFrame.write(writer, 1, request);
    return turn();
  }

  void send(byte[] message) {
    pack(message);
    turn();
  }

  /** Leaves a message for the next turn. */
  void pack(byte[] message) {
    SendFrame.begin(writer, 0, 0, 0).putRaw(message, 0, message.length);
    writer.end();
  }

  /** Returns the node's last reply. */
  Reply turn() {
    Reply last = null;
    try {
      writer.flush(near);
      while (near.peer().unread() > 0 && !peer.isClosed()) {
        peer.poll();
      }
      broker.endTurn();
      while (reader.poll(near) > 0) {
        for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
          reader.body().getInt();
          if (kind == FrameKind.ANSWER) {
            last = Reply.CODEC.read(reader.body());
            heard.add(last);
          }
          deliveries += kind == FrameKind.DELIVER ? 1 : 0;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return last;
  }
}
