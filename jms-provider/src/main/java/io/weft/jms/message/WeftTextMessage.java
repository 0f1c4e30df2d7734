package io.weft.jms.message;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.BodyType;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.TextMessage;
import org.jspecify.annotations.Nullable;

/** A message that holds one string, or null. */
public final class WeftTextMessage extends WeftMessage implements TextMessage {
  private @Nullable String text;

  WeftTextMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
  }

  @Override
  public @Nullable String getText() throws MessageFormatException {
    if (text == null && isBodyReceived()) {
      try {
        text = receivedBody().getString();
      } catch (MalformedException e) {
        throw damaged(e);
      }
    }
    return text;
  }

  @Override
  public void setText(@Nullable String text) throws JMSException {
    checkBodyWritable();
    this.text = text;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    text = null;
  }

  @Override
  BodyType bodyType() {
    return BodyType.TEXT;
  }

  @Override
  long writtenSize() {
    return text == null ? 0 : text.length();
  }

  @Override
  void encodeBody(Encoder out) {
    out.putString(text);
  }

  @Override
  @Nullable Class<?> bodyClass() throws MessageFormatException {
    return getText() == null ? null : String.class;
  }

  @Override
  @Nullable Object body() throws MessageFormatException {
    return getText();
  }
}
