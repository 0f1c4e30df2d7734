package io.weft.client.session;

import io.weft.client.BrowserChannel;
import io.weft.client.ClientException;
import io.weft.client.IncomingMessage;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.wait.Deadline;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over a queue, which fetches as it goes. Each method takes the lock. */
final class SessionBrowser implements BrowserChannel {
  private final EngineDriver driver;
  private final InboxGroup inboxes;
  private final Set<InboxGroup> open;
  private final ReceiveWait receiveWait;

  /** {@code open} has the inboxes of the session's open browsers, this one's among them. */
  SessionBrowser(SessionState session, InboxGroup inboxes, Set<InboxGroup> open) {
    this.inboxes = inboxes;
    this.open = open;
    driver = session.driver;
    receiveWait =
        new ReceiveWait(
            driver, inboxes, () -> true, () -> !open.contains(inboxes) || session.isClosing());
  }

  @Override
  public @Nullable IncomingMessage next() throws ClientException {
    driver.lock();
    try {
      Delivery delivery = receiveWait.ask(Deadline.NEVER);
      if (delivery != null) {
        inboxes.source().take(delivery, null).acknowledge();
        inboxes.pass();
        driver.flushLazily();
      } else if (!receiveWait.hasEnded()) {
        close();
      }
      return delivery;
    } finally {
      driver.unlock();
    }
  }

  @Override
  public void close() {
    driver.lock();
    try {
      open.remove(inboxes);
      inboxes.close();
      driver.signal();
    } finally {
      driver.unlock();
    }
  }
}
