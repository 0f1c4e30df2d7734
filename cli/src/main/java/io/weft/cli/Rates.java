package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Flow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What has changed from one snapshot to the next. */
final class Rates {
  private final Map<List<String>, Flow> earlier = new HashMap<>();
  private final NodeSnapshot before;
  private final NodeSnapshot after;
  private final double seconds;

  Rates(NodeSnapshot before, NodeSnapshot after) {
    this.before = before;
    this.after = after;
    seconds =
        before.incarnation() == after.incarnation() ? (after.millis() - before.millis()) / 1e3 : 0;
    before.destinations().forEach(row -> earlier.put(keyOf(row), row.flow()));
  }

  private static List<String> keyOf(Backlog row) {
    return List.of(row.kind(), row.address().name(), row.subscription(), row.clientId());
  }

  /** How fast one of a row's totals rises each second; null if that is not known. */
  @Nullable Double of(Backlog row, ToLongFunction<Flow> total) {
    Flow then = earlier.get(keyOf(row));
    if (seconds <= 0 || (then == null && before.omitted().destinations() > 0)) {
      return null;
    }
    // A destination that is new, or was forgotten and made again, has counted from 0.
    boolean isNew = then == null || then.in() > row.flow().in() || then.out() > row.flow().out();
    long start = then == null || isNew ? 0 : total.applyAsLong(then);
    return Math.round(10 * (total.applyAsLong(row.flow()) - start) / seconds) / 10.0;
  }

  /** How much one of the node's counters has risen. */
  long rise(Enum<?> metric) {
    return seconds <= 0 ? 0 : after.metric(metric) - before.metric(metric);
  }
}
