package io.weft.it.simulation;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.TransactionChannel;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transacted session. */
final class LocalTransactor extends Transactor {
  LocalTransactor(Application application, @Nullable Source source, List<Address> targets) {
    super(application, AckMode.TRANSACTED, source, targets);
  }

  @Override
  void end(TransactionChannel transactions) throws ClientException {
    long losses = application.lostLinks();
    if (!world.quiet && world.oneIn(8)) {
      onDecided(false, losses);
      transactions.rollback();
      return;
    }
    work.become(Work.State.ASKED);
    application.onCommitting();
    try {
      transactions.commit();
      onDecided(true, losses);
    } catch (ClientException e) {
      if (e.code() == ErrorCode.DISK_FULL) {
        world.note(Event.COMMIT_FOUND_DISK_FULL, work);
      } else if (e.code() != ErrorCode.ROLLED_BACK) {
        throw e;
      }
      onDecided(false, losses);
    }
  }
}
