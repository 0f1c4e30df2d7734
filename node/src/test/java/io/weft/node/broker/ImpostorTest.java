package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.access.UserLimits;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client of our own making, which does not keep to the rules that Weft's client keeps. */
class ImpostorTest {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");
  private static final long ORIGIN = 42;
  private static final long SESSION = 43;

  private final Broker broker =
      new Broker(
          Settings.DEFAULTS
              .with(LimitSettings.MAX_CONNECTIONS, "3")
              .with(LimitSettings.MAX_SESSIONS, "2")
              .with(LimitSettings.MAX_CONSUMERS, "2")
              .with(LimitSettings.MAX_PROPERTIES_SIZE, "4096"),
          new QueuedHost(),
          1,
          null);

  ImpostorTest() throws IOException {}

  private RawLine connect(String user) {
    Set<Grant> grants =
        Set.of(
            new Grant(Right.SEND, "q"),
            new Grant(Right.CREATE, "#"),
            new Grant(Right.CONSUME, "q"));
    RawLine line =
        new RawLine(
            broker, new Caller(new UserAccount(user, null, grants), "", false, Capabilities.OWN));
    line.call(new Request.Open(ORIGIN, 60_000, Integer.MAX_VALUE));
    line.call(new Request.OpenSession(0, SESSION));
    line.call(new Request.Bind(0, QUEUE));
    return line;
  }

  private static byte[] message(long sequence, String note) {
    return new MessageWriter(new Encoder(0), BodyType.NONE, QUEUE)
        .id(SESSION, sequence)
        .property("note", note)
        .body()
        .toArray();
  }

  @Test
  void anotherUsersNumberTakesOverNeitherTheirConnectionNorItsTemporaryQueue() {
    Address temporary = new Address(Address.Kind.TEMPORARY_QUEUE, "t");
    RawLine ann = connect("ann");
    ann.call(new Request.CreateTemporary(temporary));

    RawLine bob = connect("bob");

    assertThat(ann.peer.isClosed()).isFalse();
    assertThat(bob.call(new Request.DeleteTemporary(temporary))).isInstanceOf(Reply.Failed.class);
    connect("ann");
    assertThat(ann.peer.isClosed()).as("after her own reconnection").isTrue();
  }

  @Test
  void anotherUsersSessionNumberDoesNotMakeTheirSendsPassForRepeats() {
    RawLine ann = connect("ann");
    RawLine bob = connect("bob");

    bob.send(message(1000, ""));
    ann.send(message(1, ""));

    assertThat(ann.call(new Request.Resume(0))).isEqualTo(new Reply.LastSequence(1));
  }

  @Test
  void aDeadLetterIsNoWayIntoTheDeadLetterQueue() {
    Address topic = new Address(Address.Kind.TOPIC, "t");
    Request letter =
        new Request.DeadLetter(
            1, topic, new MessageWriter(new Encoder(0), BodyType.NONE, topic).body().toArray(), 1);

    assertThat(connect("ann").call(letter))
        .isInstanceOfSatisfying(
            Reply.Failed.class, failed -> assertThat(failed.code()).isEqualTo(ErrorCode.FORBIDDEN));
  }

  @Test
  void aDeadLetterCannotPassForAQueues() {
    Address temporary = new Address(Address.Kind.TEMPORARY_TOPIC, "q");
    RawLine line = new RawLine(broker, Caller.IN_PROCESS);
    line.call(new Request.Open(ORIGIN, 60_000, Integer.MAX_VALUE));

    assertThat(line.call(new Request.DeadLetter(1, temporary, message(1, ""), 1)))
        .isInstanceOf(Reply.Failed.class);
  }

  @Test
  void aMessageCannotNameADestinationThatItWasNotSentTo() {
    RawLine ann = connect("ann");
    ann.send(message(1, ""));
    assertThat(ann.peer.isClosed()).isFalse();

    ann.send(
        new MessageWriter(new Encoder(0), BodyType.NONE, new Address(Address.Kind.QUEUE, "r"))
            .id(SESSION, 2)
            .body()
            .toArray());

    assertThat(ann.peer.isClosed()).isTrue();
  }

  @Test
  void aMessageWhoseHeadersWouldHideItsSenderIsRefused() {
    RawLine ann = connect("ann");
    byte[] message = message(1, "");
    // The flag that says whether a reply-to address follows the destination.
    message[Envelope.SIZE + 3] = 1;
    message[Envelope.SIZE + 5] = Byte.MAX_VALUE;

    ann.send(message);

    assertThat(ann.peer.isClosed()).isTrue();
  }

  @Test
  void aRevokedConnectionIsClosedBeforeItsNextCallInsteadOfRefused(@TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("users"), "user ann admin certificate");
    Users users = Users.of(Settings.DEFAULTS.with(NodeSettings.USERS, file.toString()));
    RawLine ann = new RawLine(broker, new Caller(users.find("ann"), "", false, Capabilities.OWN));
    ann.call(new Request.Open(ORIGIN, 60_000, Integer.MAX_VALUE));

    Files.writeString(file, "user ann messaging certificate");
    users.refresh();
    users.refresh();

    assertThat(ann.call(new Request.Bind(0, QUEUE))).isInstanceOf(Reply.Disconnected.class);
  }

  @Test
  void theNodeKeepsTheLimitsThatAClientShould() {
    List<RawLine> lines = List.of(connect("ann"), connect("bob"), connect("cy"));

    lines.get(0).call(new Request.OpenSession(2, 7));
    lines.get(1).call(new Request.Consume(2, QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
    lines.get(2).send(message(1, "x".repeat(4096)));

    assertThat(lines).allMatch(line -> line.peer.isClosed());
  }

  @Test
  void oneUsersLinksThatNeverOpenLeaveRoomForOthers() {
    UserAccount account = new UserAccount("ann", null, Set.of());
    account.setLimits(new UserLimits(1, UserLimits.UNLIMITED));
    Caller ann = new Caller(account, "", false, Capabilities.OWN);

    List<RawLine> lines = Stream.generate(() -> new RawLine(broker, ann)).limit(300).toList();

    assertThat(lines.get(299).peer.isClosed()).isTrue();
    assertThat(connect("bob").peer.isClosed()).isFalse();
  }

  @Test
  void linksThatNeverOpenAreBoundedInNumberAndTime() throws IOException {
    List<RawLine> lines =
        Stream.generate(() -> new RawLine(broker, Caller.IN_PROCESS)).limit(300).toList();
    assertThat(lines.get(299).peer.isClosed()).isTrue();

    RawLine trickling = lines.get(0);
    trickling.near.offer(ByteBuffer.wrap(new Encoder(4).putInt(1000).toArray()));
    for (int second = 0; second <= 30; second++) {
      trickling.near.offer(ByteBuffer.allocate(1));
      trickling.turn();
      broker.tick();
    }

    assertThat(lines).allMatch(line -> line.peer.isClosed());
  }
}
