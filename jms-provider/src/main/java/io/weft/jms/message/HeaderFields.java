package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.Sections;
import io.weft.core.message.Values;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.error.Errors;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/**
 * The headers of a message. A received message takes the fixed ones from its bytes at once, and the
 * others when one of them is first used.
 */
abstract class HeaderFields implements Message {
  private static final byte[] NOT_RECEIVED = new byte[0];

  final MessageContext context;

  /** The message as it arrived, which is never changed; empty if it was made here. */
  final byte[] received;

  private int deliveryMode = DEFAULT_DELIVERY_MODE;
  private int priority = DEFAULT_PRIORITY;
  private long timestamp;
  private long expiration;
  private long deliveryTime;
  private boolean redelivered;

  private long session;
  private long sequence;
  private boolean idPending;
  private @Nullable String messageId;

  private boolean headersPacked;
  private @Nullable Destination destination;
  private @Nullable Destination replyTo;
  private @Nullable Address replyAddress;
  private @Nullable Object correlationId;
  private @Nullable String type;

  HeaderFields(MessageContext context, byte @Nullable [] received) {
    this.context = context;
    this.received = received == null ? NOT_RECEIVED : received;
    if (received != null) {
      deliveryMode = deliveryMode(Envelope.isPersistent(received, 0));
      priority = Envelope.priority(received, 0);
      timestamp = Envelope.timestamp(received, 0);
      expiration = Envelope.expiration(received, 0);
      deliveryTime = Envelope.deliveryTime(received, 0);
      session = Envelope.session(received, 0);
      sequence = Envelope.sequence(received, 0);
      idPending = true;
      headersPacked = true;
    }
  }

  private static int deliveryMode(boolean persistent) {
    return persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
  }

  static MessageFormatException damaged(MalformedException cause) {
    return Errors.causedBy(
        new MessageFormatException("The message is damaged: it has " + cause.getMessage()), cause);
  }

  /** Sets the headers that a send sets, on a message that {@link Messages#adopt} has returned. */
  public void stamp(
      WeftDestination destination,
      boolean persistent,
      int priority,
      long timestamp,
      long expiration,
      long deliveryTime,
      long session,
      long sequence) {
    decodeHeaders();
    this.destination = destination;
    this.deliveryMode = deliveryMode(persistent);
    this.priority = priority;
    this.timestamp = timestamp;
    this.expiration = expiration;
    this.deliveryTime = Math.max(deliveryTime, scheduledDelivery());
    this.session = session;
    this.sequence = sequence;
    idPending = true;
  }

  /**
   * The scheduled delivery time that a property asks for, or {@link Long#MIN_VALUE} if there is
   * none.
   */
  abstract long scheduledDelivery();

  /** Appends all but the body. */
  final void writeHead(Encoder out, BodyType bodyType) {
    decodeHeaders();
    if (!(destination instanceof WeftDestination to)) {
      throw new IllegalStateException("A message must be stamped before it is encoded");
    }
    // Each branch has its own writer, which the compiler can then keep off the heap.
    if (replyAddress == null && correlationId == null && type == null) {
      writeHead(new MessageWriter(out, bodyType, to.blankMessage()));
    } else {
      writeHead(new MessageWriter(out, bodyType, to.address(), replyAddress, correlationId, type));
    }
  }

  private void writeHead(MessageWriter writer) {
    writer
        .persistent(deliveryMode == DeliveryMode.PERSISTENT)
        .priority(priority)
        .timestamp(timestamp)
        .expiration(expiration)
        .deliveryTime(deliveryTime)
        .id(session, sequence);
    writeProperties(writer);
    writer.body();
  }

  /** The id that the latest {@link #stamp} gave. */
  final String stampedId() {
    return Envelope.messageId(session, sequence);
  }

  abstract void writeProperties(MessageWriter writer);

  final void unpackHeaders() throws MessageFormatException {
    try {
      decodeHeaders();
    } catch (MalformedException e) {
      throw damaged(e);
    }
  }

  private void decodeHeaders() {
    if (headersPacked) {
      Decoder in = Sections.atDestination(new Decoder(received), received, 0);
      destination =
          WeftDestination.of(context.destinations().apply(Address.read(in)), context.owner());
      if (in.getBoolean()) {
        replyAddress = Address.read(in);
        replyTo = WeftDestination.of(replyAddress, context.owner());
      }
      correlationId = Values.readCorrelationId(in);
      type = in.getString();
      headersPacked = false;
    }
  }

  @Override
  public @Nullable String getJMSMessageID() {
    if (idPending) {
      setJMSMessageID(Envelope.messageId(session, sequence));
    }
    return messageId;
  }

  @Override
  public void setJMSMessageID(@Nullable String id) {
    messageId = id;
    idPending = false;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() throws JMSException {
    unpackHeaders();
    return Values.correlationBytes(correlationId);
  }

  @Override
  public void setJMSCorrelationIDAsBytes(byte @Nullable [] id) throws JMSException {
    unpackHeaders();
    correlationId = id == null ? null : id.clone();
  }

  @Override
  public @Nullable String getJMSCorrelationID() throws JMSException {
    unpackHeaders();
    return Values.correlationText(correlationId);
  }

  @Override
  public void setJMSCorrelationID(@Nullable String id) throws JMSException {
    unpackHeaders();
    correlationId = id;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() throws JMSException {
    unpackHeaders();
    return replyTo;
  }

  @Override
  public void setJMSReplyTo(@Nullable Destination replyTo) throws JMSException {
    unpackHeaders();
    replyAddress = replyTo == null ? null : WeftDestination.from(replyTo).address();
    this.replyTo = replyTo;
  }

  @Override
  public @Nullable Destination getJMSDestination() throws JMSException {
    unpackHeaders();
    return destination;
  }

  @Override
  public void setJMSDestination(@Nullable Destination destination) throws JMSException {
    unpackHeaders();
    this.destination = destination;
  }

  @Override
  public @Nullable String getJMSType() throws JMSException {
    unpackHeaders();
    return type;
  }

  @Override
  public void setJMSType(@Nullable String type) throws JMSException {
    unpackHeaders();
    this.type = type;
  }

  @Override
  public long getJMSTimestamp() {
    return timestamp;
  }

  @Override
  public void setJMSTimestamp(long timestamp) {
    this.timestamp = timestamp;
  }

  @Override
  public int getJMSDeliveryMode() {
    return deliveryMode;
  }

  @Override
  public void setJMSDeliveryMode(int deliveryMode) {
    this.deliveryMode = deliveryMode;
  }

  @Override
  public boolean getJMSRedelivered() {
    return redelivered;
  }

  @Override
  public void setJMSRedelivered(boolean redelivered) {
    this.redelivered = redelivered;
  }

  @Override
  public long getJMSExpiration() {
    return expiration;
  }

  @Override
  public void setJMSExpiration(long expiration) {
    this.expiration = expiration;
  }

  @Override
  public long getJMSDeliveryTime() {
    return deliveryTime;
  }

  @Override
  public void setJMSDeliveryTime(long deliveryTime) {
    this.deliveryTime = deliveryTime;
  }

  @Override
  public int getJMSPriority() {
    return priority;
  }

  @Override
  public void setJMSPriority(int priority) {
    this.priority = priority;
  }
}
