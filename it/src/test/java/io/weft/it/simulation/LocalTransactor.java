package io.weft.it.simulation;

import io.weft.core.message.Address;
import io.weft.core.protocol.Request;
import io.weft.jms.engine.DeliveryRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commits and rolls back as a transacted session does. */
final class LocalTransactor extends Transactor {
  LocalTransactor(Application application, @Nullable Source source, List<Address> targets) {
    super(application, source, targets);
  }

  @Override
  void start() {
    fill();
  }

  @Override
  void end() {
    if (outbox().isDoomed() || hasStaleRanges() || (!world.quiet && world.oneIn(8))) {
      world.note(Event.ROLLED_BACK, work);
      work.become(Work.State.REFUSED);
      rollBack();
    } else if (!outbox().isReady()) {
      waitFor(outbox()::isReady, this::end);
    } else {
      commit(
          sequence -> new Request.Commit(outbox().id(), sequence, DeliveryRange.describe(receipts)),
          this::onCommitted,
          this::end,
          this::rollBack);
    }
  }

  private void onCommitted() {
    receipts.forEach(DeliveryRange::forget);
    outbox().endTransaction();
    next();
  }

  private void rollBack() {
    receipts.forEach(DeliveryRange::fail);
    outbox().endTransaction();
    waitFor(engine.call(new Request.Rollback(outbox().id())), this::next);
  }
}
