package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A message whose body is write-only until it is reset or received, and read-only from then on. */
abstract class SequentialMessage extends WeftMessage {
  private static final int SMALLEST_BUFFER = 64;

  private @Nullable Encoder written;
  private @Nullable Decoder reader;

  SequentialMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
    reader = received == null ? null : receivedBody();
  }

  /** Makes the body read-only, and goes back to its start. */
  public void reset() {
    reader = wholeBody();
  }

  @Override
  public void clearBody() {
    super.clearBody();
    written = null;
    reader = null;
  }

  @Override
  final long writtenSize() {
    return written == null ? 0 : written.size();
  }

  @Override
  final void encodeBody(Encoder out) {
    if (written != null) {
      out.putRaw(written.array(), 0, written.size());
    }
  }

  /** Returns a new decoder over the whole body, whether that is write-only or read-only. */
  final Decoder wholeBody() {
    return isBodyReceived() ? receivedBody() : writtenBody();
  }

  /**
   * Returns the written bytes without a copy, which is safe because writes only append and {@link
   * #clearBody} starts a new array.
   */
  @Override
  final Decoder writtenBody() {
    return written == null
        ? new Decoder(received, 0, 0)
        : new Decoder(written.array(), 0, written.size());
  }

  /** The encoder to append to. Throws if the body is read-only. */
  final Encoder writer() throws MessageNotWriteableException {
    if (reader != null) {
      throw readOnlyBody();
    }
    if (written == null) {
      written = new Encoder(SMALLEST_BUFFER);
    }
    return written;
  }

  /** A body that is written in one call gets an array of just its size, which is never zeroed. */
  final void append(byte[] bytes, int offset, int length) throws MessageNotWriteableException {
    if (written == null && reader == null) {
      written = Encoder.holding(Arrays.copyOfRange(bytes, offset, offset + length));
    } else {
      writer().putRaw(bytes, offset, length);
    }
  }

  final Decoder reader() throws MessageNotReadableException {
    if (reader == null) {
      throw new MessageNotReadableException("The body is write-only; call reset first");
    }
    return reader;
  }

  /** The reader, which has at least this many bytes left. */
  final Decoder reader(int neededBytes) throws JMSException {
    Decoder in = reader();
    if (in.remaining() < neededBytes) {
      throw new MessageEOFException("The body ends before the value that was asked for");
    }
    return in;
  }
}
