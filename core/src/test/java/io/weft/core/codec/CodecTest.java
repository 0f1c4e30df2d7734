package io.weft.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class CodecTest {
  @Property(seed = "1", tries = 300)
  void whatIsEncodedIsDecoded(
      @ForAll int small,
      @ForAll long large,
      @ForAll @LongRange(max = (1L << 35) - 1) long varint,
      @ForAll boolean flag,
      @ForAll byte[] bytes,
      @ForAll("texts") String text) {
    Encoder out = new Encoder(0).putInt(small).putLong(large).putVarint(varint);
    Decoder in = new Decoder(out.putBoolean(flag).putBytes(bytes).putString(text).toArray());

    assertThat(in.getInt()).isEqualTo(small);
    assertThat(in.getLong()).isEqualTo(large);
    assertThat(in.getVarint()).isEqualTo(varint);
    assertThat(in.getBoolean()).isEqualTo(flag);
    assertThat(in.getBytes()).isEqualTo(bytes);
    assertThat(in.getString()).isEqualTo(text);
    assertThat(in.remaining()).isZero();
  }

  @Property(seed = "2", tries = 300)
  void aStringIsComparedAndSkippedWithoutDecodingIt(
      @ForAll("texts") String text, @ForAll("texts") String other) {
    Decoder in =
        new Decoder(new Encoder(0).putString(text).putString(text).putString(text).toArray());

    assertThat(in.stringEquals(text)).isTrue();
    assertThat(in.stringEquals(other)).isEqualTo(other.equals(text));
    in.skipString();
    assertThat(in.remaining()).isZero();
  }

  @Property(seed = "3", tries = 300)
  void aStringThatIsCutShortIsMalformedEvenIfTheArrayGoesOn(@ForAll("texts") String text) {
    byte[] bytes = new Encoder(0).putString(text).toArray();

    assertThatThrownBy(new Decoder(bytes, 0, bytes.length - 1)::getString)
        .isInstanceOf(MalformedException.class);
  }

  @Property(seed = "4", tries = 300)
  void anyBytesAreEitherReadOrMalformed(@ForAll byte[] bytes) {
    for (Consumer<Decoder> read :
        List.<Consumer<Decoder>>of(
            Decoder::getString, Decoder::getBytes, Decoder::getLong, in -> in.stringEquals("a"))) {
      Decoder in = new Decoder(bytes);
      assertThatThrownBy(() -> Stream.generate(() -> in).forEach(read))
          .isInstanceOf(MalformedException.class);
    }
  }

  @Test
  void theLayoutIsLittleEndianWithLatin1WhereItFits() {
    assertThat(new Encoder(0).putInt(0x0102).putVarint(300).putString("é").putString("€").toArray())
        .containsExactly(2, 1, 0, 0, 0xAC, 2, 3, 0xE9, 4, 0xAC, 0x20);
  }

  @Test
  void nullIsNotEmpty() {
    Decoder in =
        new Decoder(new Encoder(0).putString(null).putBytes(null).putString(null).toArray());

    assertThat(in.getString()).isNull();
    assertThat(in.getBytes()).isNull();
    assertThatThrownBy(in::getText).isInstanceOf(MalformedException.class);
  }

  @Test
  void hugeLengthsAndUnknownCodesAreMalformed() {
    assertThatThrownBy(new Decoder(new Encoder(0).putVarint(1L << 34).toArray())::getBytes)
        .isInstanceOf(MalformedException.class);
    assertThatThrownBy(new Decoder(new Encoder(0).putVarint(1L << 35).toArray())::getVarint)
        .isInstanceOf(MalformedException.class);
    assertThatThrownBy(() -> new Decoder(new byte[] {-1}).getChoice(List.of("only")))
        .hasMessageContaining("255");
  }

  @Test
  void clearingLetsGoOfAnArrayThatHasGrownLarge() {
    Encoder out = new Encoder(8).putBytes(new byte[1000]);

    out.clear(16);

    assertThat(out.size()).isZero();
    assertThat(out.array()).hasSize(16);
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.oneOf(
        Arbitraries.strings().withCharRange((char) 0, (char) 0xFF),
        Arbitraries.strings(),
        Arbitraries.of("a" + Character.MIN_HIGH_SURROGATE, Character.MIN_LOW_SURROGATE + "a"));
  }
}
