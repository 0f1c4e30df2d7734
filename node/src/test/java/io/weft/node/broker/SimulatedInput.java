package io.weft.node.broker;

import io.weft.core.codec.Encoder;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Request;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * An input as a list of steps with a mark between them. A frame's length is worked out here, so
 * that a mutation which changes a size still gets past the framing.
 */
public final class SimulatedInput {
  private static final String MARK = "\u00fe\u00ed";

  public enum Action {
    FRAME,
    /** A frame with zeros after it, enough for the smallest large message. */
    LONG_FRAME,
    /** Bytes as they are. */
    RAW,
    /** Time passes. */
    TICK,
    CUT
  }

  /** {@code who} picks one of several connections. */
  public record Step(Action action, int who, ByteBuffer bytes) {}

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public static List<Step> parse(byte[] input) {
    List<Step> steps = new ArrayList<>();
    for (String part : new String(input, StandardCharsets.ISO_8859_1).split(MARK, -1)) {
      if (!part.isEmpty()) {
        Action action = Action.values()[(part.charAt(0) & 15) % Action.values().length];
        byte[] rest = part.substring(1).getBytes(StandardCharsets.ISO_8859_1);
        int length =
            rest.length + (action == Action.LONG_FRAME ? FrameWriter.MIN_LARGE_MESSAGE : 0);
        ByteBuffer bytes =
            ByteBuffer.allocate(Integer.BYTES + length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(length).put(rest).position(action == Action.RAW ? Integer.BYTES : 0);
        steps.add(new Step(action, part.charAt(0) >> 4, bytes));
      }
    }
    return steps;
  }

  public SimulatedInput add(Action action, int who, byte[] bytes) {
    out.write(who << 4 | List.of(Action.values()).indexOf(action));
    out.writeBytes(bytes);
    out.writeBytes(MARK.getBytes(StandardCharsets.ISO_8859_1));
    return this;
  }

  public SimulatedInput add(Action action, int who) {
    return add(action, who, new byte[0]);
  }

  /** Adds the frames that are written. */
  public SimulatedInput frames(int who, Consumer<FrameWriter> write) {
    FrameWriter writer = new FrameWriter();
    write.accept(writer);
    SimulatedLink pipe = new SimulatedLink();
    try {
      writer.flush(pipe);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    pipe.takeFrames().forEach(frame -> add(Action.FRAME, who, frame));
    return this;
  }

  /**
   * Adds a message as the one fragment of the smallest large message, with zeros after its body.
   */
  public SimulatedInput piece(int who, byte[] message) {
    byte[] kind = {codeOf(FrameKind.FRAGMENT)};
    add(
        Action.FRAME,
        who,
        new Encoder(0).putByte(kind[0]).putRaw(message, 0, message.length).toArray());
    return add(Action.LONG_FRAME, who, kind);
  }

  public static byte codeOf(FrameKind kind) {
    return (byte) List.of(FrameKind.values()).indexOf(kind);
  }

  public SimulatedInput calls(int who, Request... requests) {
    return frames(
        who, writer -> Stream.of(requests).forEach(each -> CallFrame.write(writer, 1, each)));
  }

  public byte[] toBytes() {
    return out.toByteArray();
  }
}
