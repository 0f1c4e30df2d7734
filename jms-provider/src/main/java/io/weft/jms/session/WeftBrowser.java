package io.weft.jms.session;

import io.weft.client.BrowserChannel;
import io.weft.client.ClientException;
import io.weft.client.IncomingMessage;
import io.weft.core.message.Address;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.Enumeration;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A queue browser. Each enumeration scans the queue from the start, fetching as it goes. */
final class WeftBrowser implements QueueBrowser {
  private final Set<BrowserChannel> walks = ConcurrentHashMap.newKeySet();
  private final WeftSession session;
  private final WeftDestination queue;
  private final String selector;
  private final MessageContext context;
  private volatile boolean closed;

  private WeftBrowser(WeftSession session, WeftDestination queue, String selector) {
    this.session = session;
    this.queue = queue;
    this.selector = selector;
    context = session.messageContext().consuming(queue.address());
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

  private BrowserChannel begin() throws JMSException {
    BrowserChannel walk = Errors.get(() -> session.channel.browse(queue.address(), selector));
    walks.add(walk);
    if (closed) {
      // Another thread closed the browser while the node was being asked.
      end(walk);
    }
    return walk;
  }

  private void end(BrowserChannel walk) {
    walks.remove(walk);
    walk.close();
  }

  @Override
  public void close() {
    closed = true;
    walks.forEach(this::end);
  }

  @SuppressWarnings("JdkObsolete") // The API asks for an Enumeration.
  private final class Walk implements Enumeration<Message> {
    private final BrowserChannel channel;
    private @Nullable WeftMessage next;

    Walk(BrowserChannel channel) {
      this.channel = channel;
    }

    @Override
    public boolean hasMoreElements() {
      if (next == null) {
        next = fetch();
      }
      return next != null;
    }

    private @Nullable WeftMessage fetch() {
      try {
        IncomingMessage incoming = channel.next();
        if (incoming == null) {
          walks.remove(channel);
          return null;
        }
        return Messages.decode(incoming, context);
      } catch (ClientException e) {
        throw Errors.unchecked(Errors.toJms(e));
      }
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
