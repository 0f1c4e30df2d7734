package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.Inbox;
import io.weft.jms.error.Errors;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.Enumeration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue browser. Each enumeration scans the queue from the start, fetching as it goes. */
final class WeftBrowser implements QueueBrowser {
  private final Set<Inbox> walks = new LinkedHashSet<>();
  private final WeftSession session;
  private final Client client;
  private final WeftDestination queue;
  private final String selector;
  private volatile boolean closed;

  private WeftBrowser(WeftSession session, WeftDestination queue, String selector) {
    this.session = session;
    this.queue = queue;
    this.selector = selector;
    client = session.client;
  }

  static WeftBrowser open(WeftSession session, WeftDestination queue, String selector)
      throws JMSException {
    WeftBrowser browser = new WeftBrowser(session, queue, selector);
    if (queue.address().kind() != Address.Kind.QUEUE) {
      // Only the node knows whether this connection may read a temporary queue.
      browser.end(browser.begin());
    }
    return browser;
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The browser is closed");
    }
  }

  @Override
  public Queue getQueue() throws JMSException {
    checkOpen();
    return (Queue) queue;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return selector.isEmpty() ? null : selector;
  }

  @Override
  public Enumeration<Message> getEnumeration() throws JMSException {
    checkOpen();
    return new Walk(begin());
  }

  private Inbox begin() throws JMSException {
    return session.open(
        inboxes -> {
          Inbox inbox = inboxes.consume(queue.address(), selector, ConsumeMode.BROWSE);
          walks.add(inbox);
          session.browsing.add(inbox);
          return inbox;
        });
  }

  private void end(Inbox inbox) {
    client.lock();
    try {
      walks.remove(inbox);
      session.browsing.remove(inbox);
      inbox.close();
      client.signal();
    } finally {
      client.unlock();
    }
  }

  @Override
  public void close() {
    client.lock();
    try {
      closed = true;
      List.copyOf(walks).forEach(this::end);
    } finally {
      client.unlock();
    }
  }

  @SuppressWarnings("JdkObsolete") // The API asks for an Enumeration.
  private final class Walk implements Enumeration<Message> {
    private final Inbox inbox;
    private final ReceiveWait receiveWait;
    private @Nullable WeftMessage next;

    Walk(Inbox inbox) {
      this.inbox = inbox;
      receiveWait =
          new ReceiveWait(
              client, inbox, () -> true, () -> !walks.contains(inbox) || session.isClosing());
    }

    @Override
    public boolean hasMoreElements() {
      client.lock();
      try {
        if (next == null) {
          next = fetch();
        }
        return next != null;
      } catch (JMSException e) {
        throw Errors.unchecked(e);
      } finally {
        client.unlock();
      }
    }

    private @Nullable WeftMessage fetch() throws JMSException {
      Delivery delivery = receiveWait.ask(Deadline.NEVER);
      if (delivery == null) {
        if (!receiveWait.hasEnded()) {
          end(inbox);
        }
        return null;
      }
      inbox.take(delivery, null).acknowledge();
      client.flushLazily();
      WeftMessage message = Messages.decode(delivery.message(), session.messageContext());
      message.markDelivered(delivery.count(), delivery.count() > 1, null);
      return message;
    }

    @Override
    public Message nextElement() {
      Message message = hasMoreElements() ? next : null;
      if (message == null) {
        throw new NoSuchElementException("The browser has passed the last message");
      }
      next = null;
      return message;
    }
  }
}
