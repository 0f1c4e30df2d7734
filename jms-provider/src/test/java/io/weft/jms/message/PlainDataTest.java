package io.weft.jms.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.jms.destination.WeftDestination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.Externalizable;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.chrono.JapaneseDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.naming.NamingException;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.namespace.QName;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What an ObjectMessage may hold by default. */
class PlainDataTest {
  private static final AtomicInteger RUNS = new AtomicInteger();

  private enum Status {
    OPEN,
    PAID {
      @Override
      public String toString() {
        return "paid";
      }
    }
  }

  private record Line(String article, BigDecimal price, Status status) implements Serializable {}

  static class Entity {}

  private static class Document extends Entity implements Serializable {
    private static final long serialVersionUID = 1L;
    final UUID id = new UUID(1, 2);
  }

  private static final class Order extends Document {
    private static final long serialVersionUID = 1L;
    final Line[] lines = {new Line("tea", BigDecimal.TEN, Status.PAID)};

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
    }
  }

  private static final class Basket extends ArrayList<String> {
    private static final long serialVersionUID = 1L;
  }

  private static final class OutOfStockException extends IllegalStateException {
    private static final long serialVersionUID = 1L;
  }

  private static class Reading implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      RUNS.incrementAndGet();
      in.defaultReadObject();
    }
  }

  private static final class HeirOfReading extends Reading {
    private static final long serialVersionUID = 1L;
  }

  static class Resolving {
    protected Object readResolve() {
      RUNS.incrementAndGet();
      return this;
    }
  }

  private static final class HeirOfResolving extends Resolving implements Serializable {
    private static final long serialVersionUID = 1L;
  }

  private record ResolvingRecord() implements Serializable {
    private Object readResolve() {
      RUNS.incrementAndGet();
      return this;
    }
  }

  public static final class External implements Externalizable {
    private static final long serialVersionUID = 1L;

    @Override
    public void writeExternal(ObjectOutput out) {}

    @Override
    public void readExternal(ObjectInput in) {
      RUNS.incrementAndGet();
    }
  }

  private record Ranking() implements Comparator<String>, Serializable {
    @Override
    public int compare(String one, String other) {
      RUNS.incrementAndGet();
      return one.compareTo(other);
    }
  }

  private record Handler() implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return RUNS.incrementAndGet();
    }
  }

  private static ObjectMessage received(Object object, String allowed) throws JMSException {
    ObjectMessage message = Messages.createObject(Trips.CONTEXT);
    message.setObject((Serializable) object);
    Settings settings = Settings.DEFAULTS.with(ClientSettings.DESERIALIZATION_ALLOW_LIST, allowed);
    return (ObjectMessage) Trips.decoded(Trips.sent(message), Trips.context(settings));
  }

  @SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // Applications send these too.
  static Stream<Arguments> values() throws Exception {
    return named(
        "text",
        1,
        2L,
        3.0,
        'c',
        true,
        new StringBuilder("a"),
        BigInteger.TWO,
        BigDecimal.ONE,
        new UUID(1, 2),
        Locale.CANADA,
        Currency.getInstance("EUR"),
        new BitSet(),
        Pattern.compile("a"),
        Instant.EPOCH,
        LocalDate.EPOCH,
        Duration.ZERO,
        Instant.EPOCH.atZone(ZoneId.of("Europe/Oslo")),
        DayOfWeek.MONDAY,
        JapaneseDate.of(2020, 1, 1),
        new Date(0),
        new Timestamp(0),
        new GregorianCalendar(TimeZone.getTimeZone("Europe/Oslo")),
        DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar("2020-01-01"),
        DatatypeFactory.newDefaultInstance().newDuration(1),
        new QName("a"),
        URI.create("urn:a"),
        new File("a"),
        InetAddress.getLoopbackAddress(),
        new AtomicLong(),
        new LongAdder(),
        new int[][] {{1}},
        new Object[] {1, null},
        new Serializable[] {"a"},
        new Reading[0],
        int.class,
        Order.class,
        new UncheckedIOException(new IOException("a")),
        new SQLException("a"),
        new TimeoutException("a"),
        new NamingException("a"),
        new JMSException("a"),
        new OutOfStockException(),
        new Order(),
        new Basket(),
        WeftDestination.from((jakarta.jms.Queue) () -> "orders"));
  }

  @SuppressWarnings("JdkObsolete") // Applications send these too.
  static Stream<Arguments> collections() {
    List<String> words = List.of("a", "b");
    Map<String, Integer> counts = Map.of("a", 1);
    return named(
        words,
        Set.of(1),
        counts,
        words.stream().toList(),
        Arrays.asList(1, 2),
        new LinkedList<>(words),
        Collections.unmodifiableList(new ArrayList<>(words)),
        Collections.synchronizedMap(new HashMap<>(counts)),
        Collections.checkedList(new ArrayList<CharSequence>(words), CharSequence.class),
        new LinkedHashMap<>(counts),
        new TreeSet<>(String.CASE_INSENSITIVE_ORDER),
        new TreeMap<>(Comparator.<String>reverseOrder()),
        new PriorityQueue<>(words),
        new Properties(),
        EnumSet.allOf(Status.class),
        new EnumMap<>(Map.of(Status.PAID, 1)),
        new ConcurrentHashMap<>(counts),
        ConcurrentHashMap.newKeySet(),
        new ConcurrentSkipListMap<>(counts),
        new CopyOnWriteArrayList<>(words),
        new LinkedBlockingQueue<>(words));
  }

  private static Stream<Arguments> named(Object... payloads) {
    return Stream.of(payloads).map(each -> arguments(Named.of(each.getClass().getName(), each)));
  }

  @ParameterizedTest
  @MethodSource({"values", "collections"})
  void anOrdinaryPayloadArrives(Object payload) throws JMSException {
    assertThat(received(payload, "default").getObject()).hasSameClassAs(payload);
  }

  @Test
  void aPlainClassKeepsItsFieldsAndThoseThatItInherits() throws JMSException {
    Order order = received(new Order(), "default").getBody(Order.class);

    assertThat(order.id).isEqualTo(new UUID(1, 2));
    assertThat(order.lines).containsExactly(new Line("tea", BigDecimal.TEN, Status.PAID));
  }

  static Stream<Arguments> withCode() throws IOException {
    PriorityQueue<String> ranked = new PriorityQueue<>(new Ranking());
    ranked.addAll(List.of("a", "b"));
    return Stream.of(
        arguments(new Reading(), Reading.class),
        arguments(Map.of("a", List.of(new Reading())), Reading.class),
        arguments(new Reading[] {new Reading()}, Reading.class),
        arguments(new HeirOfReading(), Reading.class),
        arguments(new HeirOfResolving(), Resolving.class),
        arguments(new ResolvingRecord(), ResolvingRecord.class),
        arguments(new External(), External.class),
        arguments(ranked, Ranking.class),
        arguments(URI.create("file:/a").toURL(), URL.class),
        arguments(Thread.class, Thread.class));
  }

  @ParameterizedTest
  @MethodSource("withCode")
  void aClassWithCodeIsRefusedBeforeItRunsWithTheOptionThatAdmitsIt(
      Object payload, Class<?> refused) throws JMSException {
    String list = "default," + refused.getName();
    ObjectMessage message = received(payload, "default");
    RUNS.set(0);

    assertThatThrownBy(message::getObject)
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining("the class \"" + refused.getName() + "\"")
        .hasMessageContaining("\"deserializationAllowList=" + list + "\"");
    assertThat(RUNS).hasValue(0);
    assertThat(received(payload, list).getObject()).hasSameClassAs(payload);
  }

  @Test
  void aProxyAndItsHandlerMustBothBeNamed() throws JMSException {
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Runnable.class}, new Handler());
    String list = "default,java.lang.Runnable,java.lang.reflect.Proxy";

    assertThatThrownBy(received(proxy, "default")::getObject)
        .hasMessageContainingAll("a proxy", list);
    assertThatThrownBy(received(proxy, list)::getObject)
        .hasMessageContaining(Handler.class.getName());
    assertThat(catchThrowable(received(proxy, list + "," + Handler.class.getName())::getObject))
        .isNull();
  }

  @Test
  void aLambdaIsRefused() throws JMSException {
    Runnable lambda = (Runnable & Serializable) RUNS::incrementAndGet;

    assertThatThrownBy(received(lambda, "default")::getObject)
        .hasMessageContaining("SerializedLambda");
  }

  @Test
  void aConnectionWithNoListHasTheDefault() throws JMSException {
    byte[] plain = Trips.sent(received(new Order(), "*"));
    byte[] withCode = Trips.sent(received(new Reading(), "*"));

    assertThat(Trips.decoded(plain, Trips.CONTEXT).isBodyAssignableTo(Order.class)).isTrue();
    assertThat(Trips.decoded(withCode, Trips.CONTEXT).isBodyAssignableTo(Reading.class)).isFalse();
  }

  @Test
  void anEmptyAllowListMeansTheDefault() throws JMSException {
    assertThat(received(new Order(), "").isBodyAssignableTo(Order.class)).isTrue();
    assertThat(received(new Reading(), "").isBodyAssignableTo(Reading.class)).isFalse();
  }
}
