package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.core.protocol.BranchId;
import io.weft.it.TestNode;
import io.weft.it.xa.Party;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.XAConnection;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class XaCommandTest {
  private static final Queue QUEUE = TestNode.queue("orders");

  private TestNode node;
  private XAConnection connection;
  private Party party;

  @BeforeEach
  void open() throws Exception {
    node = TestNode.start("tcp");
    connection = node.factory().createXAConnection();
    party = new Party(connection);
  }

  @AfterEach
  void close() throws JMSException {
    connection.close();
    node.close();
  }

  private Xid sendIn(String global) throws Exception {
    Xid xid = new BranchId(7, global, "01");
    party.start(xid);
    party.send(QUEUE, global);
    return xid;
  }

  private String succeed(String... arguments) {
    return new Weft().run(arguments).success();
  }

  private void assertFails(int status, String problem, String... arguments) {
    Weft.Outcome outcome = new Weft().run(arguments);
    assertThat(outcome.failure(status)).startsWith("weft xa: ").contains(problem);
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void itListsAndSettlesWhatIsInDoubt() throws Exception {
    party.endAndPrepare(sendIn("aa"));
    party.endAndPrepare(sendIn("bb"));

    assertThat(succeed("xa", "list", "--url", node.url()).lines())
        .containsExactly("7:aa:01", "7:bb:01");
    succeed("xa", "commit", "--url", node.url(), "7:aa:01");
    succeed("xa", "rollback", "--url", node.url(), "7:bb:01");

    assertThat(succeed("xa", "list", "--url", node.url())).isEmpty();
    assertThat(party.drain(QUEUE)).containsExactly("aa#1");
    assertThat(succeed("xa", "settled", "--url", node.url()).lines())
        .containsExactly("7:aa:01 committed", "7:bb:01 rolled back");

    succeed("xa", "forget", "--url", node.url(), "7:aa:01");
    assertThat(party.inDoubt()).containsExactly(new BranchId(7, "bb", "01"));
    assertFails(1, "was settled by hand", "xa", "forget", "--url", node.url(), "7:aa:01");
  }

  @Test
  void itLeavesLiveWorkAlone() throws Exception {
    Xid live = sendIn("aa");

    assertFails(1, "is in doubt", "xa", "rollback", "--url", node.url(), "7:aa:01");

    party.end(live);
    party.xa.commit(live, true);
    assertThat(party.drain(QUEUE)).containsExactly("aa#1");
  }

  @Test
  void itFailsWithoutANode() throws Exception {
    connection.close();
    node.close();

    assertFails(1, "127.0.0.1", "xa", "list", "--url", node.url());
  }

  @Test
  void itExplainsMisuse() throws Exception {
    assertFails(2, "commit needs an XID", "xa", "commit", "--url", node.url());
    assertFails(2, "must be list, commit, rollback", "xa", "prepare", "--url", node.url());
  }
}
