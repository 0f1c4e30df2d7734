package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/**
 * One session's send streams: one in each partition that it uses, and one in the connection's first
 * from the start, where the limit on sessions applies. Needs the lock.
 */
final class SessionStreams {
  /** How long closing waits for a partition that the session has not used. */
  private static final long UNUSED_MILLIS = 100;

  private final EngineDriver driver;
  private final List<SendStream> all = new ArrayList<>(1);
  private final SendStream first;
  private final List<SendStream> alone;
  private SendStream latest;
  private boolean isFirstUsed;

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
    isFirstUsed |= latest == first;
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

  /** Closes the streams, and returns a wait for the partitions to take all their sends. */
  Runnable close() {
    List<PendingCall> closing = all.stream().map(SendStream::close).toList();
    int unused = isFirstUsed || all.size() == 1 || first.nextSequence() > 1 ? 0 : 1;
    return () -> {
      driver.awaitBriefly(PendingCall.allDone(closing.subList(unused, closing.size())));
      if (unused > 0) {
        driver.awaitUninterruptibly(closing.get(0)::isDone, driver.deadline(UNUSED_MILLIS));
      }
    };
  }
}
