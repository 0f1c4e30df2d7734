package io.weft.jms.message;

import static io.weft.jms.message.Trips.CONTEXT;
import static io.weft.jms.message.Trips.received;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.StreamMessage;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BodiesTest {
  private final WeftTextMessage text = Messages.createText(CONTEXT);
  private final WeftBytesMessage bytes = Messages.createBytes(CONTEXT);
  private final WeftMapMessage map = Messages.createMap(CONTEXT);
  private final WeftStreamMessage stream = Messages.createStream(CONTEXT);
  private final WeftObjectMessage object = Messages.createObject(CONTEXT);

  private void fill() throws JMSException {
    text.setText("a");
    bytes.writeByte((byte) 1);
    map.setInt("a", 1);
    stream.writeInt(1);
    object.setObject(1);
  }

  private static void assertThrows(Class<?> type, ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(type);
    }
  }

  @Test
  void aMessageWithNoBodyGivesNullAsAnyTypeButCannotBeReceivedAsABody() throws JMSException {
    for (WeftMessage empty : List.of(Messages.create(CONTEXT), text, bytes, map, object)) {
      WeftMessage message = received(empty);
      assertThat(message).hasSameClassAs(empty);
      assertThat(message.getBody(Thread.class)).isNull();
      assertThat(message.isBodyAssignableTo(Thread.class)).isTrue();
      assertThat(message.hasBodyFor(Object.class)).isFalse();
    }
  }

  @Test
  void aBodyIsGivenOnlyAsATypeThatItHas() throws JMSException {
    fill();
    Map<WeftMessage, Object> bodies =
        Map.of(text, "a", bytes, new byte[] {1}, map, Map.of("a", 1), object, 1);
    for (WeftMessage sent : bodies.keySet()) {
      WeftMessage message = received(sent);
      Class<?> type = sent == map ? Map.class : bodies.get(sent).getClass();
      assertThat(message.hasBodyFor(type) && message.isBodyAssignableTo(type)).isTrue();
      assertThat(message.hasBodyFor(List.class) || message.isBodyAssignableTo(List.class))
          .isFalse();
      assertThrows(MessageFormatException.class, () -> message.getBody(List.class));
      assertThat(message.getBody(Object.class)).isEqualTo(bodies.get(sent));
    }
  }

  @Test
  void aStreamNeverGivesItsBodyWhole() {
    assertThat(stream.isBodyAssignableTo(Object.class)).isFalse();
    assertThat(stream.hasBodyFor(Object.class)).isFalse();
    assertThrows(MessageFormatException.class, () -> stream.getBody(Object.class));
  }

  @Test
  void aReceivedBodyIsReadOnly() {
    assertThrows(
        MessageNotWriteableException.class,
        () -> received(text).setText("b"),
        () -> received(bytes).writeInt(1),
        () -> received(map).setInt("a", 1),
        () -> received(stream).writeInt(1),
        () -> received(object).setObject(1));
  }

  @Test
  void aClearedBodyIsAsNewAndLeavesTheProperties() throws JMSException {
    List<WeftMessage> all = List.of(text, bytes, map, stream, object);
    Map<WeftMessage, byte[]> empty = new HashMap<>();
    for (WeftMessage message : all) {
      message.setIntProperty("kept", 1);
      empty.put(message, Trips.sent(message));
    }
    fill();
    for (WeftMessage message : all) {
      for (WeftMessage each : List.of(received(message), message)) {
        each.clearBody();
        assertThat(Trips.sent(each)).isEqualTo(empty.get(message));
      }
    }
  }

  @Test
  void bytesAndStreamsAreWriteOnlyUntilResetAndThenReadOnlyUntilCleared() throws JMSException {
    assertThrows(
        MessageNotReadableException.class, bytes::readByte, bytes::getBodyLength, stream::readInt);
    bytes.reset();
    stream.reset();
    assertThrows(MessageEOFException.class, bytes::readByte, stream::readObject);
    assertThrows(
        MessageNotWriteableException.class, () -> bytes.writeInt(1), () -> stream.writeInt(1));
    WeftBytesMessage reused = received(bytes);
    reused.clearBody();
    reused.writeInt(7);
    reused.reset();
    assertThat(reused.getBodyLength()).isEqualTo(4);
    assertThat(received(reused).readInt()).isEqualTo(7);
  }

  @Test
  void aMessageCanBeChangedAfterItIsSent() throws JMSException {
    bytes.writeByte((byte) 1);
    WeftBytesMessage first = received(bytes);
    bytes.writeByte((byte) 2);

    assertThat(received(bytes).getBody(byte[].class)).containsExactly(1, 2);
    assertThat(first.getBody(byte[].class)).containsExactly(1);
  }

  @Test
  void bytesAreLaidOutAsDataOutputStreamLaysThemOut() throws Exception {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(expected);
    out.writeBoolean(true);
    out.writeByte(-2);
    out.writeShort(-3);
    out.writeChar('€');
    out.writeInt(-4);
    out.writeLong(-5);
    out.writeFloat(6.5f);
    out.writeDouble(7.5);
    out.writeUTF("\0é\uD800");
    for (Object each : List.of(true, (byte) -2, (short) -3, '€', -4, -5L, 6.5f, 7.5, "\0é\uD800")) {
      bytes.writeObject(each);
    }
    BytesMessage in = received(bytes);

    assertThat(List.of(in.readBoolean(), in.readUnsignedByte(), in.readShort(), in.readChar()))
        .isEqualTo(List.of(true, 254, (short) -3, '€'));
    assertThat(List.of(in.readInt(), in.readLong(), in.readFloat(), in.readDouble(), in.readUTF()))
        .isEqualTo(List.of(-4, -5L, 6.5f, 7.5, "\0é\uD800"));
    assertThat(in.getBodyLength()).isEqualTo(expected.size());
    assertThat(in.getBody(byte[].class)).isEqualTo(expected.toByteArray());
    assertThat(in.readBoolean()).isTrue();
  }

  @Test
  void aFailedReadOrWriteOfBytesChangesNothing() throws JMSException {
    bytes.writeBytes(new byte[] {9, 0, 5, 1, 9}, 1, 3);
    assertThrows(
        MessageFormatException.class,
        () -> bytes.writeUTF("a".repeat(65_536)),
        () -> bytes.writeObject(List.of()));
    assertThrows(NullPointerException.class, () -> bytes.writeObject(null));
    BytesMessage in = received(bytes);
    byte[] buffer = new byte[2];

    assertThrows(MessageEOFException.class, in::readInt, in::readUTF);
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> in.readBytes(buffer, 3),
        () -> in.readBytes(buffer, -1));
    assertThat(List.of(in.readBytes(buffer), in.readBytes(buffer), in.readBytes(buffer)))
        .containsExactly(2, 1, -1);
    assertThat(buffer).containsExactly(1, 5);
  }

  @Test
  void aStreamFieldThatFailedToConvertIsReadAgain() throws JMSException {
    stream.writeString("x");
    stream.reset();

    assertThrows(NumberFormatException.class, stream::readInt);
    assertThrows(
        MessageFormatException.class, stream::readChar, () -> stream.readBytes(new byte[1]));
    assertThat(stream.readString()).isEqualTo("x");
  }

  @Test
  void aStreamFieldOfBytesIsReadInPiecesAndMustBeFinished() throws JMSException {
    for (byte[] field : Arrays.asList(new byte[3], new byte[2], new byte[0], null, new byte[2])) {
      stream.writeBytes(field);
    }
    stream.writeInt(7);
    StreamMessage in = received(stream);
    byte[] buffer = new byte[2];

    assertThat(in.readBytes(buffer)).isEqualTo(2);
    assertThrows(MessageFormatException.class, in::readObject, in::readInt);
    for (int count : List.of(1, 2, -1, 0, -1, 2)) {
      assertThat(in.readBytes(buffer)).isEqualTo(count);
    }
    assertThat(in.readInt()).isEqualTo(7);
  }

  @Test
  void aMapSharesNoArrayWithTheApplication() throws JMSException {
    byte[] value = {1};
    map.setBytes("a", value);
    value[0] = 2;
    map.getBytes("a")[0] = 3;
    ((byte[]) map.getBody(Map.class).get("a"))[0] = 4;

    assertThat(map.getBytes("a")).containsExactly(1);
  }

  @Test
  void mapsAndStreamsRefuseWhatTheyCannotHold() {
    assertThrows(
        IllegalArgumentException.class, () -> map.setInt("", 1), () -> map.setInt(null, 1));
    assertThrows(
        MessageFormatException.class,
        () -> map.setObject("a", List.of()),
        () -> stream.writeObject(List.of()));
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> map.setBytes("a", new byte[1], 0, 2),
        () -> stream.writeBytes(new byte[1], 0, 2),
        () -> bytes.writeBytes(new byte[1], 0, 2));
  }
}
