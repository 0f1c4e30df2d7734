package io.weft.core.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  private static final Address ORDERS = new Address(Address.Kind.QUEUE, "q");
  private static final Address REPLIES = new Address(Address.Kind.TEMPORARY_TOPIC, "r");

  private static byte[] sample() {
    return new MessageWriter(new Encoder(0), BodyType.TEXT, ORDERS, REPLIES, "c", "t")
        .persistent(true)
        .priority(7)
        .timestamp(1)
        .expiration(2)
        .deliveryTime(3)
        .id(0xAB, 5)
        .property("n", 6)
        .body()
        .putString("hi")
        .toArray();
  }

  private static MessageView view(byte[] bytes) {
    Envelope.check(bytes, 0, bytes.length);
    return new MessageView().wrap(bytes, 0, bytes.length);
  }

  @Test
  void theLayoutThatJournalsHoldDoesNotChange() {
    assertThat(HexFormat.of().formatHex(sample()))
        .isEqualTo(
            "01010107"
                + "43000000"
                + "0100000000000000"
                + "0200000000000000"
                + "0300000000000000"
                + "ab00000000000000"
                + "0500000000000000"
                + "000371"
                + "01030372"
                + "090363"
                + "0374"
                + "036e0506000000"
                + "056869");
  }

  @Test
  void theCodesThatJournalsHoldDoNotChange() {
    Encoder out = new Encoder(0);
    Stream.of(null, true, (byte) 1, (short) 2, 'a', 3, 4L, 1f, 1d, "a", new byte[] {5})
        .forEach(value -> Values.write(out, value));

    assertThat(HexFormat.of().formatHex(out.toArray()))
        .isEqualTo(
            "00 0101 0201 030200 046100 0503000000 060400000000000000 070000803f"
                .concat("08000000000000f03f 090361 0a0205")
                .replace(" ", ""));
    assertThat(BodyType.BY_CODE).hasToString("[NONE, TEXT, BYTES, MAP, STREAM, OBJECT]");
    assertThat(BodyType.values()).allMatch(type -> BodyType.BY_CODE.get(type.code) == type);
  }

  @Property(seed = "1", tries = 20)
  void anAddressIsReadAsItWasWritten(@ForAll Address.Kind kind) {
    Encoder out = new Encoder(0);
    new Address(kind, "é€").write(out);

    assertThat(Address.read(new Decoder(out.toArray()))).isEqualTo(new Address(kind, "é€"));
  }

  @Test
  void anAddressSaysWhatItIs() {
    assertThat(ORDERS).hasToString("queue \"q\"");
    assertThat(REPLIES).hasToString("temporary topic \"r\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, Address.LONGEST_NAME + 1})
  void anAddressWithANameOfImpossibleLengthIsMalformed(int length) {
    Encoder out = new Encoder(0);
    new Address(Address.Kind.QUEUE, "x".repeat(length)).write(out);

    assertThatThrownBy(() -> Address.read(new Decoder(out.toArray())))
        .isInstanceOf(MalformedException.class);
  }

  @Test
  void aMessageIsReadInTheMiddleOfAnArray() {
    byte[] message = sample();
    byte[] bytes = new Encoder(0).putInt(-1).putRaw(message, 0, message.length).putInt(-1).array();
    Envelope.check(bytes, 4, message.length);
    MessageView view = new MessageView().wrap(bytes, 4, message.length);

    assertThat(view.isPersistent()).isTrue();
    assertThat(view.priority()).isEqualTo(7);
    assertThat(view.timestamp()).isEqualTo(1);
    assertThat(view.expiration()).isEqualTo(2);
    assertThat(Envelope.deliveryTime(bytes, 4)).isEqualTo(3);
    assertThat(view.messageId(new Scalar()).text()).hasToString("ID:00000000000000ab-5");
    assertThat(view.destination()).isEqualTo(ORDERS);
    assertThat(view.correlationId(new Scalar()).text()).hasToString("c");
    assertThat(view.type(new Scalar()).text()).hasToString("t");
    assertThat(view.property("n")).isEqualTo(6);
    assertThat(view.property("absent")).isNull();
    assertThat(view.rerouted(Set.of(), Map.of()))
        .isEqualTo(view(message).rerouted(Set.of(), Map.of()));
  }

  @Test
  void aWriterLeavesNothingOfWhatItsEncoderHeldBefore() {
    Encoder used = new Encoder(0).putBytes(new byte[200]);
    Arrays.fill(used.array(), (byte) -1);
    used.truncate(0);

    assertThat(new MessageWriter(used, BodyType.NONE, ORDERS).body().toArray())
        .isEqualTo(new MessageWriter(new Encoder(0), BodyType.NONE, ORDERS).body().toArray());
  }

  @ParameterizedTest
  @CsvSource({"JMSXGroupID,true", "_AMQ_DUPL_ID,true", "_AMQ_LVQ_NAME,true", "JMSXGroupSeq,false"})
  void onlyThePropertiesThatTheNodeActsOnAreHints(String name, boolean hint) {
    MessageWriter writer = new MessageWriter(new Encoder(0), BodyType.NONE, ORDERS);

    assertThat(Envelope.hasHints(writer.property(name, "x").persistent(false).body().array(), 0))
        .isEqualTo(hint);
  }

  @ParameterizedTest
  @CsvSource({"0,2", "1,6", "1,-1", "2,4", "3,10", "3,-1", "4,47", "4,71", "7,-1"})
  void aFixedHeaderThatIsNotSaneIsMalformed(int index, byte value) {
    byte[] bytes = sample();
    bytes[index] = value;

    assertThatThrownBy(() -> view(bytes)).isInstanceOf(MalformedException.class);
  }

  @Test
  void aReroutedMessageGainsPropertiesAndLosesItsExpirationAndHints() {
    Encoder out = new Encoder(0);
    new MessageWriter(out, BodyType.TEXT, ORDERS)
        .persistent(true)
        .expiration(9)
        .property("reason", "old")
        .property(PropertyNames.GROUP_ID, "g")
        .body()
        .putString("hi");

    byte[] copy = view(out.toArray()).rerouted(Set.of(), Map.of("reason", "new", "count", 2));

    MessageView view = view(copy);
    assertThat(Stream.of("reason", "count", PropertyNames.GROUP_ID).map(view::property))
        .containsExactly("new", 2, "g");
    assertThat(view.expiration()).isZero();
    assertThat(view.isPersistent()).isTrue();
    assertThat(view.destination()).isEqualTo(ORDERS);
    assertThat(Envelope.hasHints(copy, 0)).isFalse();
    assertThat(Arrays.copyOfRange(copy, Envelope.bodyOffset(copy, 0), copy.length))
        .isEqualTo(new Encoder(0).putString("hi").toArray());
  }

  @Property(seed = "2", tries = 3000)
  void damagedBytesFailTheCheckOrCanStillBeViewedAndRerouted(@ForAll Random random) {
    byte[] whole = sample();
    whole[random.nextInt(whole.length)] = (byte) random.nextInt();
    whole[random.nextInt(Envelope.SIZE, whole.length)] = (byte) random.nextInt(-2, 12);
    byte[] bytes = Arrays.copyOf(whole, whole.length - random.nextInt(2) * random.nextInt(30));

    Throwable refusal = catchThrowable(() -> view(bytes));
    if (refusal != null) {
      assertThat(refusal).isInstanceOf(MalformedException.class);
      return;
    }
    MessageView view = view(bytes);
    MessageView copy = view(view.rerouted(Set.of(), Map.of("added", 1)));
    assertThat(copy.destination()).isEqualTo(view.destination());
    assertThat(text(copy::correlationId)).isEqualTo(text(view::correlationId));
    assertThat(text(copy::type)).isEqualTo(text(view::type));
    assertThat(copy.property("n")).isEqualTo(view.property("n"));
    assertThat(copy.expiration()).isZero();
  }

  @Property(seed = "3", tries = 2000)
  void aCorrelationIdOfBytesIsViewedAsTheTextThatAnApplicationGets(@ForAll Random random) {
    MessageView view = new MessageView();
    for (int longest : new int[] {300, 8, 8}) {
      byte[] id = new byte[random.nextInt(longest)];
      random.nextBytes(id);
      byte[] bytes =
          new MessageWriter(new Encoder(0), BodyType.NONE, ORDERS, null, id, null).body().toArray();

      assertThat(view.wrap(bytes, 0, bytes.length).correlationId(view.scalar(0)).text())
          .hasToString(Values.correlationText(id));
    }
  }

  private static String text(UnaryOperator<Scalar> reader) {
    Scalar value = reader.apply(new Scalar());
    return value.isNull() ? null : value.text().toString();
  }
}
