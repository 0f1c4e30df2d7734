package io.weft.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Public, as the records that a codec takes must be. */
public class RecordCodecTest {
  private static final RecordCodec<Record> CODEC =
      RecordCodec.extensible(Map.of(1, Leaf.class, 300, Tree.class));

  public record Leaf(boolean flag, int small, double real, String text, TimeUnit unit) {}

  public record Tree(Leaf first, List<Leaf> rest, List<Long> numbers, long large) {}

  public enum Shade {
    LIGHT,
    UNKNOWN
  }

  public enum LaterShade {
    LIGHT,
    UNKNOWN,
    DARK
  }

  public record Item(int count, Shade shade) {}

  public record Order(List<Item> items, String name) {}

  public record LaterItem(int count, LaterShade shade, @Added String note, @Added Leaf leaf) {}

  public record LaterOrder(
      List<LaterItem> items, String name, @Added List<Long> numbers, @Added long total) {}

  private static final RecordCodec<Record> EARLIER = RecordCodec.extensible(Map.of(1, Order.class));
  private static final RecordCodec<Record> LATER =
      RecordCodec.extensible(Map.of(1, LaterOrder.class, 2, Leaf.class));

  private static Record pass(Record value, RecordCodec<Record> from, RecordCodec<Record> to) {
    Encoder out = new Encoder(0);
    from.write(value, out);
    return to.read(new Decoder(out.toArray()));
  }

  @Test
  void anEarlierReleaseSkipsWhatALaterOneHasAddedAtAnyDepth() {
    LaterItem item = new LaterItem(7, LaterShade.DARK, "new", leaf(new Random(1)));

    assertThat(pass(new LaterOrder(List.of(item, item), "n", List.of(1L), 9), LATER, EARLIER))
        .isEqualTo(new Order(List.of(new Item(7, Shade.UNKNOWN), new Item(7, Shade.UNKNOWN)), "n"));
  }

  @Test
  void aLaterReleaseReadsWhatAnEarlierOneLacksAsEmpty() {
    LaterItem item =
        new LaterItem(7, LaterShade.LIGHT, "", new Leaf(false, 0, 0, "", TimeUnit.NANOSECONDS));

    assertThat(pass(new Order(List.of(new Item(7, Shade.LIGHT)), "n"), EARLIER, LATER))
        .isEqualTo(new LaterOrder(List.of(item), "n", List.of(), 0));
  }

  @Test
  void aRecordOfALaterReleaseIsToldFromADamagedOne() {
    assertThatThrownBy(() -> pass(leaf(new Random(1)), LATER, EARLIER))
        .isInstanceOf(UnknownCodeException.class);
    assertThatThrownBy(() -> EARLIER.read(new Decoder(new byte[] {1, 1, 0, 0, 0, 0})))
        .isExactlyInstanceOf(MalformedException.class);
  }

  @Property(tries = 200, seed = "1")
  void aRecordIsReadAsItWasWritten(@ForAll long seed) {
    Tree tree = tree(new Random(seed));
    Decoder in = new Decoder(encode(tree));
    assertThat(CODEC.read(in)).isEqualTo(tree);
    assertThat(in.remaining()).isZero();
  }

  @Property(tries = 200, seed = "2")
  void aRecordThatIsCutShortIsMalformed(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] bytes = encode(tree(random));
    Decoder in = new Decoder(bytes, 0, random.nextInt(bytes.length));
    assertThatThrownBy(() -> CODEC.read(in)).isInstanceOf(MalformedException.class);
  }

  @Property(tries = 1000, seed = "3")
  void damageGivesARecordOrIsMalformed(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] bytes = encode(tree(random));
    for (int i = 0; i < 3; i++) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    }
    Throwable thrown = catchThrowable(() -> CODEC.read(new Decoder(bytes)));
    assertThat(thrown == null || thrown instanceof MalformedException).as("%s", thrown).isTrue();
  }

  private static byte[] encode(Record value) {
    Encoder out = new Encoder(8);
    CODEC.write(value, out);
    return out.toArray();
  }

  private static Tree tree(Random random) {
    return new Tree(
        leaf(random),
        Stream.generate(() -> leaf(random)).limit(random.nextInt(4)).toList(),
        random.longs(random.nextInt(4)).boxed().toList(),
        random.nextLong());
  }

  private static Leaf leaf(Random random) {
    int[] text = random.ints(random.nextInt(9), 0, random.nextBoolean() ? 256 : 65_536).toArray();
    return new Leaf(
        random.nextBoolean(),
        random.nextInt(),
        Double.longBitsToDouble(random.nextLong()),
        new String(text, 0, text.length),
        TimeUnit.values()[random.nextInt(TimeUnit.values().length)]);
  }
}
