package io.weft.core.frame;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Packs frames until a link takes them. Its owner bounds it. Not thread-safe. */
public final class FrameWriter {
  private static final int SMALL = 4096;

  private final Encoder out = new Encoder(SMALL);
  private ByteBuffer view = ByteBuffer.wrap(out.array());
  private int sent;
  private int complete;
  private boolean used;

  /** Starts a frame, dropping one that was begun and not ended. */
  public Encoder begin(FrameKind kind) {
    out.truncate(complete);
    return out.putInt(0).putByte(kind.code());
  }

  public void end() {
    Bytes.putInt(out.array(), complete, out.size() - complete - Integer.BYTES);
    complete = out.size();
  }

  public void call(int call, Request request) {
    Request.CODEC.write(request, begin(FrameKind.CALL).putInt(call));
    end();
  }

  public void answer(int call, Reply reply) {
    Reply.CODEC.write(reply, begin(FrameKind.ANSWER).putInt(call));
    end();
  }

  public void confirm(int session, long sequence) {
    begin(FrameKind.CONFIRM).putInt(session).putLong(sequence);
    end();
  }

  public void allowance(int route, int bytes) {
    begin(FrameKind.ALLOWANCE).putInt(route).putInt(bytes);
    end();
  }

  public void deliver(
      int consumer, int epoch, long delivery, long id, int count, byte[] message, int length) {
    begin(FrameKind.DELIVER)
        .putInt(consumer)
        .putInt(epoch)
        .putLong(delivery)
        .putLong(id)
        .putInt(count)
        .putRaw(message, 0, length);
    end();
  }

  public void ack(int consumer, long delivery, int credit) {
    begin(FrameKind.ACK).putInt(consumer).putLong(delivery).putInt(credit);
    end();
  }

  public void fetch(int consumer, long keep, long from, long until) {
    begin(FrameKind.FETCH).putInt(consumer).putLong(keep).putLong(from).putLong(until);
    end();
  }

  /** Bytes of whole frames that the link has not taken. */
  public int pending() {
    return complete - sent;
  }

  /** Offers what is pending, and returns how much the link took. */
  public int flush(Link link) throws IOException {
    if (sent == complete) {
      return 0;
    }
    byte[] bytes = out.array();
    if (view.capacity() != bytes.length) {
      view = ByteBuffer.wrap(bytes);
    }
    view.limit(complete).position(sent);
    int taken = 0;
    for (int step = 1; step > 0 && view.hasRemaining(); taken += step) {
      step = link.offer(view);
    }
    sent += taken;
    used |= complete > bytes.length / 8;
    if (sent >= pending()) {
      System.arraycopy(bytes, sent, bytes, 0, pending());
      complete -= sent;
      sent = 0;
      out.truncate(complete);
    }
    return taken;
  }

  /** Forgets what is pending. */
  public void discard() {
    sent = 0;
    complete = 0;
  }

  /** Gives back memory that has not been needed since the last call. */
  public void trim() {
    if (!used && complete == 0 && out.array().length > SMALL) {
      out.clear(SMALL);
      view = ByteBuffer.wrap(out.array());
    }
    used = false;
  }
}
