package io.weft.client.engine;

import io.weft.core.protocol.Lag;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.List;
import java.util.stream.Stream;

/**
 * Caches the node's latest report of subscribers' lags. The node is asked only on demand, or while
 * one of this connection's subscribers lags.
 */
public final class LagReports {
  private final Engine engine;
  private List<Lag> latest = List.of();
  private PendingCall asking = PendingCall.answered(Reply.DONE);

  LagReports(Engine engine) {
    this.engine = engine;
  }

  /** Worst first: this connection's subscribers that lag at all, and others that are behind. */
  public List<Lag> latest() {
    return latest;
  }

  /** Requests a new report, unless a request is already outstanding. */
  public PendingCall refresh() {
    if (asking.isDone()) {
      PendingCall call = new PendingCall();
      asking = call;
      subscribers().forEach(FeedInbox::report);
      engine.call(
          new Request.Lags(),
          reply -> {
            take(reply instanceof Reply.Lags lags ? lags.lags() : List.of());
            call.answer(reply);
          });
    }
    return asking;
  }

  private void take(List<Lag> lags) {
    latest = lags;
    engine.engines.onLags();
  }

  void tick() {
    if (latest.stream().anyMatch(Lag::own) || subscribers().anyMatch(FeedInbox::isBehind)) {
      refresh();
    }
  }

  private Stream<FeedInbox> subscribers() {
    return engine.inboxes.table.all().stream()
        .filter(FeedInbox.class::isInstance)
        .map(FeedInbox.class::cast);
  }
}
