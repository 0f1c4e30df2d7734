package io.weft.replication;

import io.weft.core.wait.Deadline;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Gossip.Leader;
import io.weft.replication.layout.Layout;
import java.util.List;
import java.util.Optional;

/**
 * What the controller has last told this machine. A leader changes its group only while that is
 * fresh, since by an old layout it would undo a move. Any thread may call.
 */
final class Directions {
  private record Told(long version, List<Leader> handOvers, Deadline stale) {}

  private final long freshMillis;
  private volatile Told last = new Told(0, List.of(), Deadline.afterMillis(0));

  Directions(long freshMillis) {
    this.freshMillis = freshMillis;
  }

  void onAnswer(Gossip.Answer answer) {
    if (answer.isController()) {
      last = new Told(answer.version(), answer.handOvers(), Deadline.afterMillis(freshMillis));
    }
  }

  /** Whether the controller has just said that this is the latest layout. */
  boolean confirm(Layout layout) {
    Told told = last;
    return told.version == layout.version() && !told.stale.hasPassed();
  }

  /** To whom the leader of this term is to hand over, if to anybody. */
  Optional<String> successor(int partition, long term) {
    return last.handOvers.stream()
        .filter(each -> each.partition() == partition && each.term() == term)
        .map(Leader::name)
        .findAny();
  }
}
