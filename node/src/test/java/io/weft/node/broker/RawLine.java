package io.weft.node.broker;

import io.weft.core.access.Caller;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.ring.Ring;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Bell;
import io.weft.node.connection.ClientConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Both ends of a link, with the broker's turns taken as they are needed. */
final class RawLine {
  final ByteBuffer toNode = ByteBuffer.allocate(1 << 17);
  final ByteBuffer toClient = ByteBuffer.allocate(1 << 17);
  final ClientConnection peer;
  long deliveries;
  private final Broker broker;
  private final End near = new End(toNode, toClient);
  final FrameWriter writer = new FrameWriter();
  private final FrameReader reader = new FrameReader();

  RawLine(Broker broker, Caller caller) {
    this.broker = broker;
    peer = broker.accept(new End(toClient, toNode), caller, () -> {});
  }

  Reply call(Request request) {
    writer.call(1, request);
    return turn();
  }

  void send(byte[] message) {
    pack(message);
    turn();
  }

  /** Leaves a message for the next turn. */
  void pack(byte[] message) {
    writer.beginSend(0, 0, 0, 0).putRaw(message, 0, message.length);
    writer.end();
  }

  /** Returns the node's last reply. */
  Reply turn() {
    Reply last = null;
    try {
      writer.flush(near);
      while (toNode.position() > 0 && !peer.isClosed()) {
        peer.poll();
      }
      broker.endTurn();
      while (reader.poll(near) > 0) {
        for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
          reader.body().getInt();
          last = kind == FrameKind.ANSWER ? Reply.CODEC.read(reader.body()) : last;
          deliveries += kind == FrameKind.DELIVER ? 1 : 0;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return last;
  }

  private record End(ByteBuffer out, ByteBuffer in) implements NodeLink {
    @Override
    public int offer(ByteBuffer bytes) {
      int count = bytes.remaining();
      out.put(bytes);
      return count;
    }

    @Override
    public int poll(ByteBuffer into) {
      int count = Math.min(in.flip().remaining(), into.remaining());
      into.put(in.array(), 0, count);
      in.position(count).compact();
      return count;
    }

    @Override
    public String scheme() {
      return "test";
    }

    @Override
    public RingShare share(Ring ring) {
      return null;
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
