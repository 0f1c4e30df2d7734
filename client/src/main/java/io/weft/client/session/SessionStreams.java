package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * One session's send streams: one in each partition that it uses, and one in the connection's first
 * from the start, where the limit on sessions applies. Needs the lock.
 */
final class SessionStreams {
  /** How long closing waits for a partition in which the session has nothing left. */
  private static final long IDLE_MILLIS = 100;

  private final EngineDriver driver;
  private final List<SendStream> all = new ArrayList<>(1);
  private final SendStream first;
  private final List<SendStream> alone;
  private SendStream latest;

  SessionStreams(EngineDriver driver) throws ClientException {
    this.driver = driver;
    first = new SendStream(driver.engine(), driver.randomName());
    alone = List.of(first);
    latest = first;
    all.add(first);
  }

  SendStream first() {
    return first;
  }

  /** A list of the first stream only. */
  List<SendStream> alone() {
    return alone;
  }

  /** The stream that {@link #in} has returned last. */
  SendStream latest() {
    return latest;
  }

  /** The live list, which grows. */
  List<SendStream> all() {
    return all;
  }

  /** Returns the stream in an engine that has been up, and makes it if need be. */
  SendStream in(Engine engine) throws ClientException {
    latest = find(engine);
    return latest;
  }

  private SendStream find(Engine engine) throws ClientException {
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).engine() == engine) {
        return all.get(i);
      }
    }
    if (first.isClosing()) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The session is closed");
    }
    SendStream added = new SendStream(engine, driver.randomName());
    all.add(added);
    return added;
  }

  boolean isUploading() {
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).isUploading()) {
        return true;
      }
    }
    return false;
  }

  void endTransaction() {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).endTransaction();
    }
  }

  /**
   * Closes the streams, and returns a wait for the partitions to take all their sends. Among
   * several, one in which the session has nothing left is waited for only briefly.
   *
   * @param isConsumedFrom whether the session has had consumers or deliveries there until now
   */
  Runnable close(Predicate<Engine> isConsumedFrom) {
    List<PendingCall> calls = new ArrayList<>();
    List<BooleanSupplier> needed = new ArrayList<>();
    for (SendStream stream : all) {
      if (driver.engines().hasSeveralPartitions()
          && stream.isIdle()
          && !isConsumedFrom.test(stream.engine())) {
        stream.dismiss();
      }
      PendingCall call = stream.close();
      calls.add(call);
      needed.add(() -> call.isDone() || stream.isDismissed());
    }
    return () -> {
      if (driver.awaitBriefly(() -> needed.stream().allMatch(BooleanSupplier::getAsBoolean))) {
        driver.awaitUninterruptibly(PendingCall.allDone(calls), driver.deadline(IDLE_MILLIS));
      }
    };
  }
}
