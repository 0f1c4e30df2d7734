package io.weft.jms.message;

import static io.weft.jms.message.Trips.CONTEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectMessageTest {
  private static final AtomicInteger READS = new AtomicInteger();

  private record Parcel(String label) implements Serializable, InvocationHandler {
    Parcel {
      READS.incrementAndGet();
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return label;
    }
  }

  private static ObjectMessage received(Serializable object, String allow, String deny)
      throws JMSException {
    ObjectMessage message = Messages.createObject(CONTEXT);
    message.setObject(object);
    Settings settings =
        Settings.DEFAULTS
            .with(ClientSettings.DESERIALIZATION_ALLOW_LIST, allow)
            .with(ClientSettings.DESERIALIZATION_DENY_LIST, deny);
    return (ObjectMessage) Trips.decoded(Trips.sent(message), Trips.context(settings));
  }

  @Test
  void theBodyIsASnapshotAndEachReadACopy() throws JMSException {
    int[] numbers = {1};
    ObjectMessage message = Messages.createObject(CONTEXT);
    message.setObject(numbers);
    numbers[0] = 2;
    message.getBody(int[].class)[0] = 3;

    assertThat(message.getObject()).isEqualTo(new int[] {1});
  }

  @Test
  void anObjectThatCannotBeSerializedIsRefused() {
    assertThatThrownBy(() -> received(new Object[] {new Object()}, "*", ""))
        .isInstanceOf(MessageFormatException.class);
  }

  @Test
  void anObjectIsDeserializedOnlyWhenAskedForAndThenOnce() throws JMSException {
    Parcel parcel = new Parcel("a");
    READS.set(0);
    Settings all = Settings.DEFAULTS.with(ClientSettings.DESERIALIZATION_ALLOW_LIST, "*");
    WeftMessage message = Trips.decoded(Trips.sent(received(parcel, "*", "")), Trips.context(all));
    assertThat(READS).hasValue(0);

    assertThat(message.hasBodyFor(Parcel.class)).isTrue();
    assertThat(message.getBody(Parcel.class)).isEqualTo(parcel);
    assertThat(READS).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                                                | ''          | true
          *                                                | io.wef      | true
          java.lang, io.weft                               | ''          | true
          java.lang, io.weft.jms.message.ObjectMessageTest | ''          | true
          java.lang                                        | ''          | false
          java.lang, io.wef                                | ''          | false
          *                                                | io.weft.jms | false
          *                                                | io.weft.*   | false
          java.lang, io.weft                               | *           | false
          * | io.weft.jms.message.ObjectMessageTest.Parcel | false
          * | io.weft.jms.message.ObjectMessageTest$Parcel | false
          java.lang, io.weft.jms.message.ObjectMessageTest.Parcel | '' | true
          """)
  void theListsJudgeEveryClassInTheBody(String allow, String deny, boolean allowed)
      throws JMSException {
    Object[] body = {new int[1], new Parcel[][] {{new Parcel("a")}}};
    ObjectMessage message = received(body, allow, deny);
    READS.set(0);

    assertThat(message.isBodyAssignableTo(Object.class)).isEqualTo(allowed);
    if (allowed) {
      assertThat(message.getObject()).isEqualTo(body);
    } else {
      assertThatThrownBy(message::getObject)
          .isInstanceOf(MessageFormatException.class)
          .hasMessageContaining("this connection's deserialization");
      assertThat(READS).hasValue(0);
    }
  }

  @Test
  void aDeniedClassIsRefusedThoughItIsWrittenAsAnother() throws JMSException {
    assertThatThrownBy(received(LocalDate.EPOCH, "*", "java.time.LocalDate")::getObject)
        .hasMessageContainingAll("java.time.LocalDate", "deserializationDenyList");
    assertThatThrownBy(received("text", "*", "*")::getObject)
        .hasMessageContainingAll("java.lang.String", "deserializationDenyList");
    assertThat(received(Duration.ZERO, "*", "java.time.LocalDate").getObject())
        .isEqualTo(Duration.ZERO);
  }

  @Test
  void theInterfacesOfAProxyAreJudgedToo() throws JMSException {
    Class<?>[] interfaces = {Callable.class};
    Serializable proxy =
        (Serializable)
            Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, new Parcel("a"));

    assertThat(received(proxy, "*", "").getObject() instanceof Callable).isTrue();
    assertThatThrownBy(received(proxy, "*", "java.util.concurrent")::getObject)
        .hasMessageContaining("Callable");
  }

  @Test
  void classesComeFromTheContextClassLoader() throws JMSException {
    ObjectMessage message = received(new Parcel("a"), "*", "");
    List<String> asked = new ArrayList<>();
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    Thread.currentThread()
        .setContextClassLoader(
            new ClassLoader(usual) {
              @Override
              public Class<?> loadClass(String name) throws ClassNotFoundException {
                asked.add(name);
                return super.loadClass(name);
              }
            });
    try {
      message.getObject();
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }

    assertThat(asked).contains(Parcel.class.getName());
  }

  @Test
  void aFewBytesCannotAskForAHugeArray() throws JMSException {
    byte[] bytes = Trips.sent(received(new long[0], "*", ""));
    ByteBuffer.wrap(bytes).putInt(bytes.length - Integer.BYTES, Integer.MAX_VALUE - 8);

    assertThatThrownBy(() -> Trips.decoded(bytes, CONTEXT).getBody(Object.class))
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining("REJECTED");
    assertThat((byte[]) received(new byte[3 << 20], "*", "").getObject()).hasSize(3 << 20);
  }

  @Test
  void theSerialFilterOfTheJvmStillApplies() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djdk.serialFilter=!java.util.BitSet",
                "-cp",
                System.getProperty("java.class.path"),
                UnderSerialFilter.class.getName())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();

    assertThat(child.getInputStream()).hasContent("true false");
    assertThat(child.waitFor()).isZero();
  }

  /** Runs in a JVM of its own, since a serial filter cannot be taken back. */
  static final class UnderSerialFilter {
    private UnderSerialFilter() {}

    public static void main(String[] arguments) throws JMSException {
      System.out.print(received(1, "*", "").isBodyAssignableTo(Object.class) + " ");
      System.out.print(received(new BitSet(), "*", "").isBodyAssignableTo(Object.class));
    }
  }
}
