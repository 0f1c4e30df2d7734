package io.weft.it.feed;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Everything that these tests put on the wire. A client has one session, route and subscriber. */
final class Frames {
  private static final int ID = 0;
  private static final int QUEUE_ID = 1;
  private static final Address TOPIC = new Address(Address.Kind.TOPIC, "prices");
  private static final Address NOISE = new Address(Address.Kind.QUEUE, "noise");

  /** All but the goodbye, after which the node ignores what it is sent. */
  private static final List<Class<?>> REQUESTS =
      recordsOf(Request.class).filter(type -> type != Request.Goodbye.class).toList();

  private Frames() {}

  static Request open(long origin) {
    return new Request.Open(origin, 10 * RawClient.PATIENCE_MILLIS, Integer.MAX_VALUE);
  }

  static Request openSession(long name) {
    return new Request.OpenSession(ID, name);
  }

  static Request bind() {
    return new Request.Bind(ID, TOPIC);
  }

  static Request subscribe() {
    return new Request.Subscribe(ID, TOPIC, 0, 0);
  }

  static Request wantNotices() {
    return new Request.WantNotices(ID);
  }

  static Request hearsNotices() {
    return new Request.HearsNotices(ID);
  }

  static Request drain() {
    return new Request.Drain(ID);
  }

  static void fetch(FrameWriter out, long keep, long from, long until) {
    FetchFrame.write(out, ID, keep, from, until);
  }

  static byte[] message(long sequence, byte[] body) {
    return new MessageWriter(new Encoder(256), BodyType.BYTES, TOPIC)
        .id(1, sequence)
        .body()
        .putRaw(body, 0, body.length)
        .toArray();
  }

  static void send(FrameWriter out, byte[] message) {
    send(out, ID, SendFrame.CONFIRMED, message);
  }

  private static void send(FrameWriter out, int route, int flags, byte[] message) {
    Encoder frame = out.begin(FrameKind.SEND).putInt(ID).putInt(route).putByte(flags);
    frame.putRaw(message, 0, message.length);
    out.end();
  }

  static void truncatedCall(FrameWriter out) {
    out.begin(FrameKind.CALL).putByte(1);
    out.end();
  }

  static byte[] hugeLength() {
    return new Encoder(8).putInt(Integer.MAX_VALUE).putByte(0).toArray();
  }

  /** Gives a client with a session a queue to send to and consume, so that noise has a target. */
  static List<Request> prepareForNoise() {
    return List.of(
        new Request.Bind(QUEUE_ID, NOISE),
        new Request.Consume(QUEUE_ID, NOISE, "", ConsumeMode.AT_LEAST_ONCE));
  }

  /** Mostly frames that are well formed, since the first that is not ends the connection. */
  static void noise(FrameWriter out, Random random) {
    switch (random.nextInt(8)) {
      case 0, 1, 2 ->
          send(out, QUEUE_ID, random.nextInt(4), message(random.nextInt(99), new byte[8]));
      case 3, 4 ->
          AckFrame.write(out, QUEUE_ID, randomLong(random), (int) randomLong(random) * 100);
      case 5 -> fetch(out, 0, Math.max(0, randomLong(random)), randomLong(random));
      default -> CallFrame.write(out, 0, (Request) randomValue(pick(REQUESTS, random), random));
    }
  }

  static void randomBytes(FrameWriter out, Random random) {
    byte[] bytes = new byte[random.nextInt(64)];
    random.nextBytes(bytes);
    out.begin(pick(List.of(FrameKind.values()), random)).putRaw(bytes, 0, bytes.length);
    out.end();
  }

  private static Stream<Class<?>> recordsOf(Class<?> type) {
    return type.isRecord()
        ? Stream.of(type)
        : Stream.of(type.getPermittedSubclasses()).flatMap(Frames::recordsOf);
  }

  private static Object randomValue(Type type, Random random) {
    if (type instanceof ParameterizedType list) {
      return List.of(randomValue(list.getActualTypeArguments()[0], random));
    } else if (type == boolean.class) {
      return random.nextBoolean();
    } else if (type == int.class || type == Integer.class) {
      return random.nextInt(4) == 0 ? random.nextInt(4) : QUEUE_ID;
    } else if (type == long.class || type == Long.class) {
      return randomLong(random);
    } else if (type == double.class) {
      return pick(List.of(0.0, 2.0, -1.0, Double.NaN, Double.MAX_VALUE), random);
    } else if (type == String.class) {
      return pick(
          List.of(
              "",
              "noise",
              "noise.#",
              "DLQ",
              "a > 1",
              "x?last-value=true",
              "noise,x?consumer.exclusive=true",
              "noise::x"),
          random);
    } else if (type == BranchId.class) {
      return new BranchId(1, "0" + random.nextInt(2), "");
    } else if (type == byte[].class) {
      return message(1, new byte[8]);
    }
    Class<?> plain = (Class<?>) type;
    return plain.isEnum()
        ? pick(List.of(plain.getEnumConstants()), random)
        : randomRecord(plain, random);
  }

  private static Object randomRecord(Class<?> type, Random random) {
    RecordComponent[] parts = type.getRecordComponents();
    try {
      return type.getConstructor(
              Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new))
          .newInstance(
              Stream.of(parts).map(part -> randomValue(part.getGenericType(), random)).toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot make a random " + type, e);
    }
  }

  private static long randomLong(Random random) {
    return pick(List.of(0L, 1L, 2L, 3L, 9L, -1L, Long.MIN_VALUE, Long.MAX_VALUE), random);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
