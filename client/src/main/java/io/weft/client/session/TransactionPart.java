package io.weft.client.session;

import io.weft.client.engine.Engine;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Request;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One partition's part in a transaction across several. */
record TransactionPart(Engine engine, BranchId xid) {
  /** The nodes finish a part by themselves, so a partition that is slow is not waited for. */
  private static final long FINISH_MILLIS = 1000;

  /**
   * Tells the parts an outcome that is certain, and waits briefly for those that have a link. A new
   * link is told before anything else, so no later work of the connection overtakes a part. Needs
   * the lock.
   */
  static void finish(EngineDriver driver, List<TransactionPart> parts, boolean commit) {
    List<BooleanSupplier> answers = parts.stream().map(part -> part.finish(commit)).toList();
    driver.awaitUninterruptibly(
        () -> answers.stream().allMatch(BooleanSupplier::getAsBoolean),
        driver.deadline(FINISH_MILLIS));
  }

  private BooleanSupplier finish(boolean commit) {
    // The outcome is repeated until it is synced, but it is enough to wait until it has arrived.
    engine.connectionState().ask(new Request.FinishPart(xid, commit));
    return engine.call(new Request.Ping())::isDone;
  }
}
