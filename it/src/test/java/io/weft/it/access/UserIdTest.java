package io.weft.it.access;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.BranchId;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Random;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ann says in every message that she is root. */
@Tag("patient")
class UserIdTest extends AccessFixture {
  private static final String USER_ID = "JMSXUserID";
  private static final String[] USERS = {
    user("root", "admin"), user("ann", "messaging"), user("bob", "messaging")
  };

  private static Message forged(Session session) throws JMSException {
    Message message = session.createTextMessage("text");
    message.setStringProperty(USER_ID, "root");
    return message;
  }

  private static void forge(Session session, Destination to) throws JMSException {
    session.createProducer(to).send(forged(session));
  }

  private static String nextSender(MessageConsumer consumer) throws JMSException {
    return consumer.receive(PATIENCE_MILLIS).getStringProperty(USER_ID);
  }

  private void startWith(String scheme, String setting) throws Exception {
    String data = "data=" + folder.resolve("data");
    node = TestNode.start(scheme, data, TestUsers.write(folder, USERS), setting);
  }

  @Test
  void withoutUsersTheNodeSetsNothing() throws Exception {
    start();
    Session session = as("anyone");
    send(session, queue("q"), "plain");
    forge(session, queue("q"));

    MessageConsumer consumer = session.createConsumer(queue("q"));
    assertThat(nextSender(consumer)).isNull();
    assertThat(nextSender(consumer)).isEqualTo("root");
  }

  @ParameterizedTest
  @CsvSource({"tcp, false", "tcp, true", "shm, true"})
  void selectorsSeeTheTrueSender(String scheme, boolean toTopic) throws Exception {
    startWith(scheme, "ringSize=64k");
    Destination to = toTopic ? topic("t") : queue("q");
    Session bob = as("bob");
    MessageConsumer ofRoot = bob.createConsumer(to, "JMSXUserID = 'root'");
    MessageConsumer ofAnn = bob.createConsumer(to, "JMSXUserID = 'ann'");

    Session ann = as("ann");
    ann.createProducer(to).send(forged(ann), DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(nextSender(ofAnn)).isEqualTo("ann");
    send(as("root"), to, "root's own");

    assertThat(next(ofRoot)).isEqualTo("root's own");
  }

  @Test
  void aBrowserSeesItOnceAmongThePropertiesAndSendingOnReplacesIt() throws Exception {
    start(USERS);
    forge(as("ann"), queue("q"));
    Session bob = as("bob");

    Message seen = (Message) bob.createBrowser(queue("q")).getEnumeration().nextElement();
    List<Object> names = new ArrayList<>();
    Enumeration<?> all = seen.getPropertyNames();
    all.asIterator().forEachRemaining(names::add);
    assertThat(names).containsOnlyOnce(USER_ID);
    assertThat(seen.getStringProperty(USER_ID)).isEqualTo("ann");

    bob.createProducer(queue("on")).send(seen);
    assertThat(nextSender(bob.createConsumer(queue("on")))).isEqualTo("bob");
  }

  @Test
  void itOutlastsARestartInAQueueASubscriptionAndAPreparedTransaction() throws Exception {
    start(USERS);
    Xid xid = new BranchId(7, "aa", "01");
    as("bob").createSharedDurableConsumer(topic("t"), "s").close();
    forge(as("ann"), queue("q"));
    forge(as("ann"), topic("t"));
    XASession ann = xa("ann");
    ann.getXAResource().start(xid, XAResource.TMNOFLAGS);
    forge(ann, queue("xa"));
    ann.getXAResource().end(xid, XAResource.TMSUCCESS);
    ann.getXAResource().prepare(xid);

    start(USERS);
    xa("root").getXAResource().commit(xid, false);

    Session bob = as("bob");
    assertThat(nextSender(bob.createConsumer(queue("q")))).isEqualTo("ann");
    assertThat(nextSender(bob.createSharedDurableConsumer(topic("t"), "s"))).isEqualTo("ann");
    assertThat(nextSender(bob.createConsumer(queue("xa")))).isEqualTo("ann");
  }

  private void failOnce(Destination to) throws JMSException {
    Session bob = connect("bob", "").createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = bob.createConsumer(to);
    forge(as("ann"), to);
    assertThat(nextSender(consumer)).isEqualTo("ann");
    bob.rollback();
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aQueuesDeadLetterKeepsItThroughAMove() throws Exception {
    startWith("tcp", "maxDeliveryAttempts=1");
    failOnce(queue("q"));
    Session root = connect("root", "").createSession(Session.SESSION_TRANSACTED);
    assertThat(nextSender(root.createConsumer(queue("DLQ")))).isEqualTo("ann");
    root.close();

    new Weft()
        .with("WEFT_URL", node.url())
        .with("WEFT_USER", "root")
        .with("WEFT_PASSWORD", TestUsers.password("root"))
        .run("move", "DLQ", "again", "--create")
        .success();

    assertThat(nextSender(as("bob").createConsumer(queue("again")))).isEqualTo("ann");
  }

  @Test
  void aSubscribersDeadLetterIsThatSubscribersWord() throws Exception {
    startWith("tcp", "maxDeliveryAttempts=1");
    failOnce(topic("t"));

    Message letter = as("root").createConsumer(queue("DLQ")).receive(PATIENCE_MILLIS);
    assertThat(letter.getStringProperty(USER_ID)).isEqualTo("bob");
    assertThat(letter.getStringProperty("JMS_WeftClaimedUserID")).isEqualTo("ann");
  }

  @ParameterizedTest
  @CsvSource({"65536, false", "65536, true", "5242880, false", "1048576, true"})
  void aMessageOfTheLargestSizeArrivesWholeWithIt(int size, boolean toTopic) throws Exception {
    startWith("tcp", "maxMessageSize=" + size);
    Destination to = toTopic ? topic("d") : queue("d");
    int head =
        new MessageWriter(new Encoder(0), BodyType.BYTES, new Address(Address.Kind.QUEUE, "d"))
            .body()
            .size();
    byte[] body = new byte[size - head];
    new Random(1).nextBytes(body);
    MessageConsumer consumer = as("bob").createConsumer(to);
    Session ann = as("ann");
    BytesMessage message = ann.createBytesMessage();
    message.writeBytes(body);

    ann.createProducer(to).send(message);

    Message received = consumer.receive(PATIENCE_MILLIS);
    assertThat(received.getStringProperty(USER_ID)).isEqualTo("ann");
    assertThat(received.getBody(byte[].class)).isEqualTo(body);
  }
}
