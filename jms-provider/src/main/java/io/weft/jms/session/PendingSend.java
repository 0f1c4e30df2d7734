package io.weft.jms.session;

import io.weft.client.ClientException;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.core.codec.Encoder;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.StreamMessage;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An application's message on its way to the provider.
 *
 * @param message the same as {@code original}, or Weft's copy of another provider's
 */
record PendingSend(WeftMessage message, Message original, WeftDestination destination)
    implements OutgoingMessage {
  /** Another provider's message has refused its headers, so it is not sent. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final JMSException reason;

    Refused(JMSException reason) {
      super(reason);
      this.reason = reason;
    }
  }

  @Override
  public long bodySize() {
    return message.bodySize();
  }

  @Override
  public void stamp(
      ProducerChannel.SendOptions options,
      long timestamp,
      long expiration,
      long deliveryTime,
      long session,
      long sequence) {
    message.stamp(
        destination,
        options.persistent(),
        options.priority(),
        timestamp,
        expiration,
        deliveryTime,
        session,
        sequence);
    try {
      if (message != original) {
        Messages.copyHeaders(message, original);
      }
    } catch (JMSException e) {
      throw new Refused(e);
    }
  }

  @Override
  public void encode(Encoder out) {
    message.encode(out);
  }

  @Override
  public void encodeHead(Encoder out) {
    message.encodeHead(out);
  }

  @Override
  public ByteBuffer frozenBody() {
    return message.frozenBody();
  }

  /** Tells a completion listener the outcome, with a body that it can read from the start. */
  void report(CompletionListener listener, @Nullable ClientException failure) {
    try {
      if (original instanceof BytesMessage bytes) {
        bytes.reset();
      } else if (original instanceof StreamMessage stream) {
        stream.reset();
      }
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
    if (failure == null) {
      listener.onCompletion(original);
    } else {
      listener.onException(original, Errors.toJms(failure));
    }
  }
}
