package io.weft.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.memory.IndexShare;
import io.weft.node.memory.MemoryAccount;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class InFlightTest {
  private record Place(Chunk chunk, int index) {}

  @Property(tries = 200, seed = "7")
  void itBehavesAsASortedMapOfNumbersToPlaces(@ForAll long seed) {
    Random random = new Random(seed);
    List<Chunk> chunks =
        List.of(
            new Chunk(
                new PriorityLevel(
                    null,
                    4,
                    new IndexShare(new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE)))),
            new Chunk(
                new PriorityLevel(
                    null,
                    4,
                    new IndexShare(new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE)))));
    InFlight inFlight = new InFlight();
    TreeMap<Long, Place> model = new TreeMap<>();
    long number = 0;
    Place place = new Place(chunks.get(0), 0);
    for (int step = 0; step < 1000; step++) {
      if (random.nextInt(6) > 0) {
        place =
            random.nextInt(8) == 0
                ? new Place(chunks.get(random.nextInt(2)), random.nextInt(Chunk.SIZE))
                : new Place(place.chunk, (place.index + 1 + random.nextInt(2)) % Chunk.SIZE);
        inFlight.add(++number, place.chunk, place.index);
        model.put(number, place);
      } else {
        boolean givesBack = random.nextInt(5) == 0;
        long first = Math.max(1, number - random.nextInt(givesBack ? 6 : 200));
        long last = givesBack ? Long.MAX_VALUE : first + random.nextInt(8);
        List<Place> taken = new ArrayList<>();
        inFlight.take(first, last, (chunk, index) -> taken.add(new Place(chunk, index)));
        Map<Long, Place> range = model.subMap(first, true, last, true);
        assertThat(taken).isEqualTo(List.copyOf(range.values()));
        range.clear();
        number = givesBack ? first - 1 : number;
      }
      assertThat(inFlight.oldest()).isEqualTo(model.isEmpty() ? Long.MAX_VALUE : model.firstKey());
    }
  }
}
