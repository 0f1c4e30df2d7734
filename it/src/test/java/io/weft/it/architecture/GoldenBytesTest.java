package io.weft.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.AnswerFrame;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.ConfirmFrame;
import io.weft.core.protocol.CreditFrame;
import io.weft.core.protocol.DeliverFrame;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.LogFrame;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.ring.LogRecord;
import io.weft.core.transport.FakeLink;
import io.weft.node.partition.Sender;
import io.weft.node.store.Entry;
import io.weft.replication.BootstrapStatus;
import io.weft.replication.layout.Gossip;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/**
 * Holds the bytes of a sample of each frame and record. In the wire's file a line may be added, or
 * grow at its end; in the journal's a line may only be added. Anything else breaks a promise.
 */
class GoldenBytesTest {
  private static final byte[] MESSAGE =
      new MessageWriter(new Encoder(0), BodyType.BYTES, new Address(Address.Kind.QUEUE, "q"))
          .persistent(true)
          .priority(4)
          .timestamp(1)
          .expiration(2)
          .deliveryTime(3)
          .id(4, 5)
          .body()
          .putByte(6)
          .toArray();

  private final Set<String> lines = new TreeSet<>();
  private int counter;

  @Test
  void theWireKeepsItsBytes() throws Exception {
    records(Request.CODEC, Request.class);
    records(Reply.CODEC, Reply.class);
    records(BootstrapStatus.CODEC, BootstrapStatus.class);
    records(Gossip.CODEC, Gossip.class);
    Stream.of(FrameKind.class, RpcKind.class, BodyType.class).forEach(this::constants);
    frame("Call", out -> CallFrame.write(out, 1, new Request.Ping()));
    frame("Answer", out -> AnswerFrame.write(out, 1, Reply.DONE));
    frame("Confirm", out -> ConfirmFrame.write(out, 1, 2));
    frame("Credit", out -> CreditFrame.write(out, 1, 2));
    frame("Ack", out -> AckFrame.write(out, 1, 2, 3));
    frame("Fetch", out -> FetchFrame.write(out, 1, 2, 3, 4));
    frame("Log", out -> end(LogFrame.begin(out, 1, 2, 3), out));
    frame("Notice", out -> end(NoticeFrame.begin(out, 1, 2), out));
    frame("Send", out -> end(SendFrame.begin(out, 1, 2, SendFrame.CONFIRMED), out));
    frame("Deliver", out -> end(DeliverFrame.begin(out, 1, 2, 3, 4, 5), out));
    frame(
        "LargeSend",
        out -> {
          SendFrame.beginLarge(out, 1, 2, SendFrame.TRANSACTED, 1);
          out.endLargeMessage(ByteBuffer.wrap(new byte[] {9}), () -> {});
        });
    frame(
        "LargeDeliver",
        out -> {
          DeliverFrame.beginLarge(out, 1, 2, 3, 4, 5, 1);
          out.endLargeMessage(ByteBuffer.wrap(new byte[] {9}), () -> {});
        });
    byte[] header = new byte[LogRecord.HEADER];
    LogRecord.writeHeader(header, MESSAGE.length, 1, 2, 3, 4);
    LogRecord.seal(new CRC32C(), header, MESSAGE, 0);
    add("LogRecord", header);

    Golden.assertMatches("wire.txt", lines);
  }

  @Test
  void theJournalsEntriesKeepTheirBytes() throws Exception {
    records(Entry.CODEC, Entry.class);
    add("a message", MESSAGE);
    add("a sender's trailer", new Sender(1, "c").toTrailer());

    Golden.assertMatches("journal.txt", lines);
  }

  private static void end(Encoder frame, FrameWriter out) {
    frame.putByte(9);
    out.end();
  }

  private void add(String name, byte[] bytes) {
    lines.add(name + " " + HexFormat.of().formatHex(bytes));
  }

  private void frame(String name, Consumer<FrameWriter> write) throws IOException {
    FrameWriter out = new FrameWriter();
    write.accept(out);
    FakeLink link = new FakeLink();
    out.flush(link);
    add(name + "Frame", link.peer().takeArrived());
  }

  private void constants(Class<?> type) {
    lines.add(nameOf(type) + " " + Arrays.toString(type.getEnumConstants()));
  }

  private static String nameOf(Class<?> type) {
    return type.getName().substring(type.getPackageName().length() + 1).replace('$', '.');
  }

  private static Stream<Class<?>> recordsOf(Class<?> type) {
    return type.isRecord()
        ? Stream.of(type)
        : Stream.of(type.getPermittedSubclasses()).flatMap(GoldenBytesTest::recordsOf);
  }

  private <T> void records(RecordCodec<T> codec, Class<T> family) throws Exception {
    assertThat(codec.types()).containsExactlyInAnyOrderElementsOf(recordsOf(family).toList());
    for (Class<?> type : codec.types()) {
      counter = 0;
      T sample = family.cast(sampleOf(type));
      Encoder out = new Encoder(0);
      codec.write(sample, out);
      assertThat(codec.read(new Decoder(out.toArray())))
          .usingRecursiveComparison()
          .isEqualTo(sample);
      add(nameOf(type), out.toArray());
    }
  }

  /** Also notes each record's components, since two of one type could swap with the same bytes. */
  private Object sampleOf(Type type) throws ReflectiveOperationException {
    if (type instanceof ParameterizedType list) {
      return List.of(sampleOf(list.getActualTypeArguments()[0]));
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      constants(plain);
      return plain.getEnumConstants()[1];
    }
    if (!plain.isRecord()) {
      return scalarOf(plain);
    }
    List<RecordComponent> parts = List.of(plain.getRecordComponents());
    lines.add(nameOf(plain) + " " + parts.stream().map(RecordComponent::getName).toList());
    List<Object> values = new ArrayList<>();
    for (RecordComponent part : parts) {
      values.add(sampleOf(part.getGenericType()));
    }
    return plain
        .getConstructor(parts.stream().map(RecordComponent::getType).toArray(Class<?>[]::new))
        .newInstance(values.toArray());
  }

  private Object scalarOf(Class<?> type) {
    counter++;
    if (type == boolean.class) {
      return counter % 2 == 0;
    } else if (type == int.class || type == Integer.class) {
      return counter;
    } else if (type == double.class) {
      return counter + 0.5;
    } else if (type == String.class) {
      // Hexadecimal, as a branch id needs.
      return HexFormat.of().toHexDigits((byte) counter);
    }
    return type == byte[].class ? MESSAGE : (Object) (long) counter;
  }
}
