package io.weft.core.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingView;
import io.weft.core.transport.SealedRecords;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class NoticeSealTest {
  private static final byte[] SECRET =
      "the price is 42, and nobody else may know".getBytes(StandardCharsets.UTF_8);
  private static final int ROOM = 100;

  private final Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + 256));
  private final NoticeSeal seal = NoticeSeal.withNewKey();
  private final Fabric fabric = new Fabric();

  @Test
  void theKeysHolderGetsTheBytesFromItsPositionOn() {
    announce(250, SECRET);

    assertThat(new NoticeSeal(seal.key()).take(fabric, 254))
        .isEqualTo(Arrays.copyOfRange(SECRET, 4, SECRET.length));
  }

  @Test
  void anyoneElseLearnsNothingAndCanForgeNothing() {
    announce(0, SECRET);
    SealedRecords sealed = fabric.carried.element();
    assertThat(new String(sealed.bytes(), StandardCharsets.ISO_8859_1)).doesNotContain("price");
    assertThat(NoticeSeal.withNewKey().take(fabric, 0)).isNull();

    fabric.carried.add(new SealedRecords(sealed.head() + 1, sealed.bytes()));
    assertThat(seal.take(fabric, 1)).as("replayed at another place").isNull();
    for (int i = 0; i < sealed.bytes().length; i++) {
      byte[] changed = sealed.bytes().clone();
      changed[i] ^= 1;
      fabric.carried.add(new SealedRecords(sealed.head(), changed));
      fabric.carried.add(new SealedRecords(sealed.head(), Arrays.copyOf(sealed.bytes(), i)));
    }
    assertThat(seal.take(fabric, 0)).isNull();
  }

  @Test
  void recordsThatDoNotFitOrHaveBeenAnnouncedLeaveABareNotice() {
    announce(0, new byte[ROOM - 16]);
    announce(84, new byte[ROOM - 15]);
    announce(169, new byte[0]);

    assertThat(fabric.carried).extracting(SealedRecords::head).containsExactly(84L);
    assertThat(fabric.bare).containsExactly(169L, 169L);
  }

  private void announce(long position, byte[] bytes) {
    ring.write(position, bytes, 0, bytes.length);
    seal.announce(List.of(fabric), ring, position, position + bytes.length);
  }

  private static final class Fabric implements Announcer, RingView {
    final ArrayDeque<SealedRecords> carried = new ArrayDeque<>();
    final List<Long> bare = new ArrayList<>();

    @Override
    public void announce(long head) {
      bare.add(head);
    }

    @Override
    public void announce(SealedRecords records) {
      carried.add(records);
    }

    @Override
    public int room() {
      return ROOM;
    }

    @Override
    public boolean isLossy() {
      return true;
    }

    @Override
    public SealedRecords takeSealed() {
      return carried.poll();
    }

    @Override
    public long head() {
      return 0;
    }

    @Override
    public void forgetHead() {}

    @Override
    public boolean hearsNotices() {
      return true;
    }

    @Override
    public int read(long position, ByteBuffer into) {
      return 0;
    }

    @Override
    public void close() {}
  }
}
