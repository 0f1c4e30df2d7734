package io.weft.node.destination;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.store.Entry;
import io.weft.node.store.JournalledStore;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class DuplicateIdsTest {
  private static final int LIMIT = 5;

  private record Sent(Address to, String id) {}

  @Property(tries = 50, seed = "7")
  void theLatestIdsAreRememberedAndOnlyTheDurableOnesAfterARestart(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    JournalledStore node = new JournalledStore(new QueuedHost());
    Map<Sent, Boolean> isDurable = new LinkedHashMap<>();
    for (int run = 0; run < 4; run++) {
      MemoryAccount account = new MemoryAccount(1 << 30, MemoryAccount.Storage.JOURNAL);
      DuplicateIds ids = new DuplicateIds(node.store, account, LIMIT, id -> id);
      node.entries.forEach((entry, id) -> ids.restore(entry, (Entry.DuplicateId) id));
      for (int step = 0; step < 30; step++) {
        // The queue "a" with the id "11" must differ from the queue "a1" with the id "1".
        Address.Kind kind = random.nextBoolean() ? Address.Kind.QUEUE : Address.Kind.TOPIC;
        Sent sent =
            new Sent(
                new Address(kind, random.nextBoolean() ? "a" : "a1"),
                "1".repeat(random.nextInt(3)));
        boolean durable = random.nextBoolean();
        assertThat(ids.add(sent.to, sent.id, durable))
            .isEqualTo(isDurable.putIfAbsent(sent, durable) == null);
        if (isDurable.size() > LIMIT) {
          isDurable.remove(isDurable.keySet().iterator().next());
        }
        assertThat(account.used(MemoryUse.DUPLICATE_IDS))
            .isEqualTo((long) isDurable.size() * DuplicateIds.ID_BYTES);
      }
      node = node.restart();
      isDurable.values().removeIf(durable -> !durable);
      assertThat(node.entries).hasSameSizeAs(isDurable);
    }
  }
}
