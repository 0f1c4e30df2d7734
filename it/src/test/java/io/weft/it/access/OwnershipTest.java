package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.BranchId;
import jakarta.jms.Connection;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ann and Bob have the same rights, and must still keep off each other's things. */
class OwnershipTest extends AccessFixture {
  private static final String[] USERS = {
    user("root", "admin"), user("ann", "messaging"), user("bob", "messaging")
  };
  private static final Topic NEWS = topic("news");
  private static final Xid XID = new BranchId(7, "aa", "01");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDurableSubscriptionIsItsUsers(boolean restarted) throws Exception {
    start(USERS);
    as("ann").createSharedDurableConsumer(NEWS, "s").close();
    send(as("root"), NEWS, "for ann");
    if (restarted) {
      start(USERS);
    }
    Session bob = as("bob");

    assertRefused(() -> bob.createSharedDurableConsumer(NEWS, "s"), "bob", "another user's");
    assertRefused(() -> bob.createSharedDurableConsumer(topic("other"), "s"), "another user's");
    assertRefused(() -> bob.unsubscribe("s"), "another user's");

    assertThat(next(as("ann").createSharedDurableConsumer(NEWS, "s"))).isEqualTo("for ann");
  }

  @Test
  void soIsASharedOneThatIsNotDurable() throws Exception {
    start(USERS);
    as("ann").createSharedConsumer(NEWS, "s");

    assertRefused(() -> as("bob").createSharedConsumer(NEWS, "s"), "another user's");
  }

  @Test
  void aClientIdIsKeptForTheUserWhoseSubscriptionHasIt() throws Exception {
    start(USERS);
    try (Connection ann = connect("ann", "billing")) {
      ann.createSession().createDurableConsumer(NEWS, "s");
    }

    assertRefused(() -> connect("bob", "billing"), "client id");

    try (Connection root = connect("root", "billing")) {
      root.createSession().unsubscribe("s");
    }
    assertThat(connect("bob", "billing").getClientID()).isEqualTo("billing");
  }

  @Test
  void aSubscriptionFromBeforeThereWereUsersGoesToTheFirstWhoMayConsumeIt() throws Exception {
    start();
    as("anyone").createSharedDurableConsumer(NEWS, "s").close();
    send(as("anyone"), NEWS, "old");
    start(USERS[1], "role r consume,create other", user("eve", "r"));
    assertRefused(() -> as("eve").unsubscribe("s"), "another user's");
    as("ann").createSharedDurableConsumer(NEWS, "s").close();

    start(USERS);

    assertRefused(() -> as("bob").createSharedDurableConsumer(NEWS, "s"), "another user's");
    assertThat(next(as("ann").createSharedDurableConsumer(NEWS, "s"))).isEqualTo("old");
  }

  private XAResource workAsAnn() throws Exception {
    XASession ann = xa("ann");
    XAResource resource = ann.getXAResource();
    resource.start(XID, XAResource.TMNOFLAGS);
    send(ann, queue("out"), "ann's");
    resource.end(XID, XAResource.TMSUCCESS);
    return resource;
  }

  private static void assertXaRefused(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(XAException.class)
        .hasCauseInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aTransactionManagerIsToldThatTwoUsersNeedBranchesOfTheirOwn() throws Exception {
    start(USERS);
    XAResource ann = xa("ann").getXAResource();

    assertThat(ann.isSameRM(xa("ann").getXAResource())).isTrue();
    assertThat(ann.isSameRM(xa("bob").getXAResource())).isFalse();
  }

  @Test
  void anOpenTransactionIsItsUsers() throws Exception {
    start(USERS);
    XAResource ann = workAsAnn();
    XAResource bob = xa("bob").getXAResource();

    assertXaRefused(() -> bob.start(XID, XAResource.TMJOIN));
    assertXaRefused(() -> bob.end(XID, XAResource.TMFAIL));
    assertXaRefused(() -> bob.prepare(XID));
    assertXaRefused(() -> bob.commit(XID, true));
    assertXaRefused(() -> bob.rollback(XID));

    ann.commit(XID, true);
    assertThat(next(as("bob").createConsumer(queue("out")))).isEqualTo("ann's");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann", "root"})
  void oneInDoubtIsSeenAndSettledOnlyByItsUserOrAManagerAfterARestart(String settler)
      throws Exception {
    start(USERS);
    workAsAnn().prepare(XID);
    start(USERS);
    XAResource bob = xa("bob").getXAResource();
    XAResource allowed = xa(settler).getXAResource();

    assertThat(bob.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    assertXaRefused(() -> bob.commit(XID, false));
    assertXaRefused(() -> bob.rollback(XID));

    assertThat(allowed.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
    allowed.commit(XID, false);
    assertThat(next(as("bob").createConsumer(queue("out")))).isEqualTo("ann's");
  }
}
