package io.weft.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.UserStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EntryReplayTest implements Store.Recovery {
  private static final long NEEDS_BYTES = 99;

  private final EntryReplay replay = new EntryReplay(this);
  private final List<Object> seen = new ArrayList<>();

  @Override
  public boolean message(long id, long queue, MessageOutline message) {
    return queue != NEEDS_BYTES
        && seen.add(
            List.of(
                id,
                queue,
                message.length(),
                message.priority(),
                message.timestamp(),
                message.expiration(),
                message.deliveryTime(),
                message.group()));
  }

  @Override
  public void message(long id, long queue, byte[] bytes, int offset, int length) {
    seen.add(List.of(id, queue, length));
  }

  @Override
  public void entry(long id, Entry entry) {
    seen.add(entry);
  }

  private static byte[] message(int priority, long sent, long expires, long due, String group) {
    byte[] message =
        new MessageWriter(new Encoder(0), BodyType.NONE, new Address(Address.Kind.QUEUE, "q"))
            .priority(priority)
            .timestamp(sent)
            .expiration(expires)
            .deliveryTime(due)
            .property(group.isEmpty() ? "other" : PropertyNames.GROUP_ID, group)
            .body()
            .toArray();
    Envelope.showHints(message);
    return message;
  }

  private static byte[] entryOf(byte[] message, long... queues) {
    Encoder out = new Encoder(0).putByte(Store.MESSAGE).putVarint(queues.length);
    for (long queue : queues) {
      out.putLong(queue);
    }
    return out.putRaw(message, 0, message.length).toArray();
  }

  private static byte[] outlineOf(byte[] entry, int available) {
    Encoder out = new Encoder(0);
    new EntryOutliner().outline(entry, 0, available, entry.length, out);
    return out.toArray();
  }

  private boolean replayOutline(byte[] entry) throws IOException {
    byte[] outline = outlineOf(entry, entry.length);
    return replay.outline(10, entry.length, id -> true, outline, 0, outline.length);
  }

  @Test
  void aMessageAndItsOutlineGiveAQueueTheSameFacts() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      int priority = random.nextInt(10);
      long sent = random.nextBoolean() ? 0 : random.nextLong(1L << 50);
      long expires = random.nextBoolean() ? 0 : random.nextLong();
      long due = sent + random.nextInt(3) - 1;
      String group = "g".repeat(random.nextInt(3));
      long queue = random.nextLong();
      byte[] message = message(priority, sent, expires, due, group);
      byte[] entry = entryOf(message, queue);
      long hash = group.isEmpty() ? 0 : MessageOutline.hash(group);
      Object facts =
          List.of(10L, queue, message.length, priority, sent, expires, due > sent ? due : 0, hash);

      seen.clear();
      assertThat(replayOutline(entry)).isTrue();
      replay.entry(10, 1, id -> true, entry, 0, entry.length);
      assertThat(seen).containsExactly(facts, facts);
    }
  }

  /** Indexes on disk hold these bytes, so they must keep their meaning. */
  @Test
  void anOutlineHasTheBytesThatReleasesHaveWritten() {
    byte[] plain = message(7, 0x11, 0x33, 0x22, "group");
    UserStamp stamp = UserStamp.of("ann");
    byte[] stamped = new byte[plain.length + stamp.size()];
    stamp.copy(plain, 0, plain.length, stamped);
    byte[] entry = entryOf(stamped, 5);

    assertThat(HexFormat.of().formatHex(outlineOf(entry, entry.length)))
        .isEqualTo(
            "00010500000000000000"
                + "f7"
                + "1100000000000000"
                + "3300000000000000"
                + "2200000000000000"
                + "8ce0f64629e457dc"
                + "b8fc1f05199df7e6");
  }

  @Test
  void whenOneQueueNeedsTheBytesEachStillGetsTheMessageOnce() throws IOException {
    byte[] message = message(4, 0, 0, 0, "");
    byte[] entry = entryOf(message, 1, NEEDS_BYTES, 3);

    assertThat(replayOutline(entry)).isFalse();
    replay.entry(10, 3, id -> true, entry, 0, entry.length);

    assertThat(seen)
        .containsExactly(
            List.of(10L, 1L, message.length, 4, 0L, 0L, 0L, 0L),
            List.of(11L, NEEDS_BYTES, message.length),
            List.of(12L, 3L, message.length, 4, 0L, 0L, 0L, 0L));
  }

  @Test
  void aSmallEntryIsItsOwnOutlineAndALargeOneHasNone() throws IOException {
    Entry small = new Entry.Exposure(1, 2);
    assertThat(replayOutline(bytesOf(small))).isTrue();
    assertThat(seen).containsExactly(small);

    byte[] large = bytesOf(new Entry.LastValueKey(1, "k".repeat(2000)));
    assertThat(outlineOf(large, large.length)).isEmpty();
  }

  private static byte[] bytesOf(Entry entry) {
    Encoder out = new Encoder(0).putByte(1);
    Entry.CODEC.write(entry, out);
    return out.toArray();
  }

  @Test
  void aMessageWhoseGroupMayLiePastTheBytesThatAreGivenHasNoOutline() {
    byte[] entry = entryOf(message(4, 0, 0, 0, "group"), 1);
    for (int available = 0; available < entry.length; available++) {
      assertThat(outlineOf(entry, available)).isEmpty();
    }
  }

  /**
   * Indexes outlast an upgrade, so other bytes need other kinds of record in {@code IndexWriter}.
   */
  @Test
  void theBytesOfAnOutlineNeverChange() {
    byte[] entry = entryOf(message(7, 2, 5, 3, "a"), 1);
    assertThat(HexFormat.of().formatHex(outlineOf(entry, entry.length)))
        .isEqualTo(
            "0001"
                + "0100000000000000"
                + "77"
                + "0200000000000000"
                + "0500000000000000"
                + "0300000000000000"
                + "8cec01864cdc63af");
  }
}
