package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Opens a consumer's or a browser's inboxes, in all its partitions or in none. */
final class InboxOpening {
  /** How often a name is located that a partition then says is elsewhere. */
  private static final int ATTEMPTS = 8;

  private static final long PAUSE_MILLIS = 20;

  private final SessionState session;
  private final EngineDriver driver;
  private final Request.Locating place;
  private final InboxGroup.Opener opener;

  InboxOpening(SessionState session, Request.Locating place, InboxGroup.Opener opener) {
    this.session = session;
    this.place = place;
    this.opener = opener;
    driver = session.driver;
  }

  /**
   * Opens the inboxes and adds them to a set, unless the session closes meanwhile. Takes the lock.
   *
   * @param followsPlacement whether further inboxes are opened if the partitions change later
   */
  InboxGroup open(Set<InboxGroup> into, boolean followsPlacement) throws ClientException {
    driver.lock();
    try {
      for (int attempt = 1; ; attempt++) {
        session.checkOpen();
        driver.engines().checkRoomForConsumer();
        long version = driver.engines().placementVersion();
        try {
          InboxGroup group = new InboxGroup(driver.engines(), place, opener, openAll(locate()));
          if (followsPlacement) {
            group.followPlacement(version);
          }
          into.add(group);
          return group;
        } catch (ClientException e) {
          if (e.code() != ErrorCode.ELSEWHERE || attempt == ATTEMPTS) {
            throw e;
          }
          driver.awaitUninterruptibly(
              session::isClosed, driver.deadline((attempt - 1) * PAUSE_MILLIS));
        }
      }
    } finally {
      driver.unlock();
    }
  }

  private List<Engine> locate() throws ClientException {
    if (!driver.engines().hasSeveralPartitions()) {
      return List.of(driver.engine());
    }
    PartitionFinder finder = driver.finder();
    List<Integer> partitions = finder.locate(place, session::checkOpen);
    // All are dialled at once.
    partitions.forEach(driver.engines()::of);
    List<Engine> engines = new ArrayList<>();
    for (int partition : partitions) {
      engines.add(finder.reach(partition, session::checkOpen));
    }
    session.checkOpen();
    return engines;
  }

  private List<Inbox> openAll(List<Engine> engines) throws ClientException {
    List<Inbox> opened = new ArrayList<>();
    try {
      for (Engine engine : engines) {
        // The session's transactions and its closing need a stream there.
        session.streams.in(engine);
        engine.demand();
        opened.add(opener.open(engine.inboxes()));
      }
      for (Inbox inbox : opened) {
        driver.await(inbox.opening());
        if (inbox instanceof FeedInbox subscriber) {
          driver.viewRing(subscriber);
        }
      }
      session.checkOpen();
      return opened;
    } catch (ClientException e) {
      opened.forEach(Inbox::close);
      driver.flush();
      throw e;
    }
  }
}
