package io.weft.node.topic;

import io.weft.core.message.Address;
import io.weft.core.ring.LogRecord;
import io.weft.core.ring.Ring;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TopicRule;
import io.weft.node.turn.Agenda;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * What all of a node's topic logs share: the budgets for rings and overflow. For the node's thread.
 */
public final class Logs {
  private static final int SMALL_RING = 64 * 1024;

  /** Publishers wait while this much is on its way to the disk. */
  private static final long SPILL_BACKLOG = 16 << 20;

  final Agenda agenda;
  final SpillFile file;
  final long spillLimit;
  final long idleMillis;
  final Sealer sealer = new Sealer();
  final CRC32C crc = new CRC32C();
  final byte[] header = new byte[LogRecord.HEADER];
  private final int ringSize;
  private long ringBytesLeft;
  private long overflowBytesLeft;
  private long spilling;
  private long lastRingId;
  private long lastReaderId;

  /** {@code overflowMemory} is how much of all overflows stays in the heap. */
  public Logs(Agenda agenda, Settings settings, long overflowMemory) {
    this.agenda = agenda;
    file = new SpillFile(settings.get(NodeSettings.DATA));
    spillLimit = settings.get(NodeSettings.SPILL_LIMIT);
    idleMillis = settings.get(NodeSettings.RING_IDLE_TIMEOUT);
    ringSize = Integer.highestOneBit(settings.get(NodeSettings.RING_SIZE).intValue());
    ringBytesLeft = settings.get(NodeSettings.RING_MEMORY);
    overflowBytesLeft = overflowMemory;
  }

  /** Makes a log off the node's thread, and hands it to one of the callbacks. */
  public void open(
      Address topic,
      TopicRule.Policy policy,
      Consumer<TopicLog> onOpen,
      Consumer<IOException> onFailure) {
    int capacity = ringBytesLeft >= ringSize ? ringSize : Math.min(ringSize, SMALL_RING);
    ringBytesLeft -= capacity;
    long id = ++lastRingId;
    Host host = agenda.host();
    host.offload(
        () -> new Ring(id, host.allocate(Ring.DATA_OFFSET + capacity)),
        ring -> onOpen.accept(new TopicLog(this, topic, policy, ring)),
        failure -> {
          ringBytesLeft += capacity;
          onFailure.accept(failure);
        });
  }

  long newReaderId() {
    return ++lastReaderId;
  }

  void free(Ring ring) {
    sealer.flush();
    ringBytesLeft += ring.capacity();
    agenda.host().dispose(ring.region()::release);
  }

  boolean tryKeepInMemory(int bytes) {
    if (overflowBytesLeft < bytes) {
      return false;
    }
    overflowBytesLeft -= bytes;
    return true;
  }

  void returnMemory(int bytes) {
    overflowBytesLeft += bytes;
  }

  void addSpilling(int bytes) {
    spilling += bytes;
  }

  boolean isDiskKeepingUp() {
    return spilling < SPILL_BACKLOG;
  }
}
