package io.weft.jms.message;

import static io.weft.jms.message.Trips.CONTEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.message.Values;
import io.weft.jms.destination.WeftTopic;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class GeneratedMessagesTest {
  @Property(seed = "1", tries = 500)
  void aMessageArrivesAsItWasSentAndIsForwardedAsItArrived(@ForAll Random random) throws Exception {
    WeftMessage message = message(random);
    byte[] bytes = Trips.sent(message);
    byte[] original = bytes.clone();
    WeftMessage received = Trips.decoded(bytes, CONTEXT);

    assertThat(contents(received)).containsExactlyElementsOf(contents(message));
    assertThat(Trips.sent(received)).isEqualTo(original);
    assertThat(bytes).isEqualTo(original);
  }

  @Property(seed = "2", tries = 300)
  void anotherProvidersMessageIsSentAsOursIsAndGetsItsHeaders(@ForAll Random random)
      throws Exception {
    WeftMessage hidden = message(random);
    Class<?>[] interfaces =
        hidden.getClass() == WeftMessage.class
            ? new Class<?>[] {Message.class}
            : hidden.getClass().getInterfaces();
    Message foreign =
        (Message)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                interfaces,
                (proxy, method, arguments) -> {
                  try {
                    return method.invoke(hidden, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });

    WeftMessage copy = Messages.adopt(foreign, CONTEXT);
    WeftMessage received = Trips.received(copy);
    Messages.copyHeaders(copy, foreign);

    assertThat(copy).isNotSameAs(hidden).hasSameClassAs(hidden);
    assertThat(contents(received)).containsExactlyElementsOf(contents(hidden));
  }

  @Property(seed = "3", tries = 5000)
  void damageShowsOnlyAsTheStatedExceptions(@ForAll Random random) throws Exception {
    byte[] whole = Trips.sent(message(random));
    for (int count = random.nextInt(4); count > 0; count--) {
      whole[random.nextInt(whole.length)] = (byte) random.nextInt(-3, random.nextInt(1, 128));
    }
    byte[] bytes =
        random.nextBoolean() ? whole : Arrays.copyOf(whole, random.nextInt(whole.length));

    Throwable refusal = catchThrowable(() -> Envelope.check(bytes, 0, bytes.length));
    if (refusal != null) {
      assertThat(refusal).isInstanceOf(MalformedException.class);
      return;
    }
    assertThat(
            Stream.of(
                catchThrowable(() -> Messages.decode(bytes, CONTEXT).getObjectProperty("p1")),
                catchThrowable(() -> Messages.decode(bytes, CONTEXT).propertyExists("p1")),
                catchThrowable(() -> Messages.decode(bytes, CONTEXT).putProviderProperty("p", 1)),
                catchThrowable(() -> contents(Messages.decode(bytes, CONTEXT))),
                catchThrowable(() -> Trips.sent(Messages.decode(bytes, CONTEXT)))))
        .filteredOn(Objects::nonNull)
        .allSatisfy(thrown -> assertThat(thrown).isInstanceOf(MessageFormatException.class));
  }

  private static List<Object> contents(WeftMessage message) throws JMSException {
    List<Object> all = new ArrayList<>();
    Collections.addAll(
        all,
        message.getJMSMessageID(),
        message.getJMSDestination(),
        message.getJMSDeliveryMode(),
        message.getJMSPriority(),
        message.getJMSTimestamp(),
        message.getJMSExpiration(),
        message.getJMSDeliveryTime(),
        message.getJMSReplyTo(),
        message.getJMSCorrelationID(),
        message.getJMSType(),
        message.getObjectProperty("p1"));
    for (String name : Collections.list(message.getPropertyNames())) {
      Collections.addAll(all, name, message.getObjectProperty(name));
    }
    if (message instanceof WeftMapMessage map) {
      for (String name : Collections.list(map.getMapNames())) {
        Collections.addAll(all, name, map.getObject(name));
      }
    } else if (message instanceof WeftStreamMessage stream) {
      stream.reset();
      while (stream.reader().remaining() > 0) {
        all.add(stream.readObject());
      }
    } else {
      all.add(message.getBody(Object.class));
    }
    return all;
  }

  private static WeftMessage message(Random random) throws JMSException {
    WeftMessage message = withBody(random);
    message.setJMSType(text(random));
    message.setJMSCorrelationID(text(random));
    message.setJMSReplyTo(random.nextBoolean() ? null : WeftTopic.named("replies"));
    for (int i = random.nextInt(4); i > 0; i--) {
      Object value = value(random);
      message.setObjectProperty("p" + i, Values.isProperty(value) ? value : null);
    }
    return message;
  }

  private static WeftMessage withBody(Random random) throws JMSException {
    WeftTextMessage text = Messages.createText(CONTEXT);
    WeftBytesMessage bytes = Messages.createBytes(CONTEXT);
    WeftMapMessage map = Messages.createMap(CONTEXT);
    WeftStreamMessage stream = Messages.createStream(CONTEXT);
    WeftObjectMessage object = Messages.createObject(CONTEXT);
    for (int i = random.nextInt(5); i > 0; i--) {
      text.setText(text(random));
      bytes.writeBytes(bytes(random));
      map.setObject("k" + text(random), value(random));
      stream.writeObject(value(random));
      object.setObject(value(random));
    }
    return List.of(Messages.create(CONTEXT), text, bytes, map, stream, object)
        .get(random.nextInt(6));
  }

  private static Serializable value(Random random) {
    long bits = random.nextLong();
    return switch (random.nextInt(10)) {
      case 0 -> bits > 0;
      case 1 -> (byte) bits;
      case 2 -> (short) bits;
      case 3 -> (char) bits;
      case 4 -> (int) bits;
      case 5 -> bits;
      case 6 -> Float.intBitsToFloat((int) bits);
      case 7 -> Double.longBitsToDouble(bits);
      case 8 -> bytes(random);
      default -> text(random);
    };
  }

  private static int length(Random random) {
    return random.nextInt(200) == 0 ? 70_000 : random.nextInt(12);
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[length(random)];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Null, Latin-1 or any chars at all, unpaired surrogates among them. */
  private static String text(Random random) {
    int[] chars = random.ints(length(random), 0, random.nextBoolean() ? 0x100 : 0x10000).toArray();
    return random.nextInt(6) == 0 ? null : new String(chars, 0, chars.length);
  }
}
