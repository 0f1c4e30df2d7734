package io.weft.replication.raft;

import io.weft.core.codec.Encoder;
import io.weft.replication.folder.Folder;
import io.weft.replication.folder.Membership;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.thirdparty.com.google.protobuf.Message;

/**
 * What the replicas can hold. Each tells of its own in fields that it adds to Ratis's answers, and
 * a leader passes the group's smallest heap on in its appends, for whoever leads next. Any thread
 * may call.
 */
final class Capacities {
  private static final int HEAP_FIELD = 1000;

  /** Protobuf's wire type of eight little-endian bytes. */
  private static final int FIXED64 = 1;

  private final Map<String, Long> heaps = new ConcurrentHashMap<>();
  private final Folder folder;

  /** What the last leader knew, which stands for the replicas that this one has not heard. */
  private volatile long inheritedHeap = Long.MAX_VALUE;

  private volatile long smallestHeap = Tuning.HEAP;

  Capacities(Folder folder) {
    this.folder = folder;
  }

  long smallestHeap() {
    return smallestHeap;
  }

  void addToCall(Encoder call) {
    put(call, HEAP_FIELD, smallestHeap);
  }

  void onAppend(Message append) {
    inheritedHeap = get(append, HEAP_FIELD, inheritedHeap);
    heaps.clear();
    smallestHeap = Math.min(Tuning.HEAP, inheritedHeap);
  }

  void addToAnswer(Encoder answer) {
    put(answer, HEAP_FIELD, Tuning.HEAP);
  }

  void onAnswer(String name, Message answer) {
    heaps.put(name, get(answer, HEAP_FIELD, Long.MAX_VALUE));
    Membership self = folder.member();
    long smallest = Tuning.HEAP;
    for (String each : self.roster().names()) {
      if (!each.equals(self.name())) {
        smallest = Math.min(smallest, heaps.getOrDefault(each, inheritedHeap));
      }
    }
    smallestHeap = smallest;
  }

  private static void put(Encoder message, int field, long value) {
    message.putVarint(field << 3 | FIXED64).putLong(value);
  }

  private static long get(Message message, int field, long otherwise) {
    List<Long> values = message.getUnknownFields().getField(field).getFixed64List();
    return values.isEmpty() ? otherwise : values.get(0);
  }
}
