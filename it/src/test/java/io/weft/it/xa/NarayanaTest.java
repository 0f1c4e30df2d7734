package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.weft.cli.WeftProcess;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.MessageConsumer;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Weft and a database under a real transaction manager. */
class NarayanaTest extends XaFixture {
  /** Narayana is set up once for a JVM. */
  @TempDir static Path objectStore;

  private static TransactionManager manager;

  @TempDir Path folder;
  private final JdbcDataSource database = new JdbcDataSource();
  private javax.sql.XAConnection databaseXa;
  private java.sql.Connection sql;

  /** By default Narayana listens on sockets, for its process id and for questions of status. */
  @BeforeAll
  static void setUpNarayana() throws Exception {
    for (String store : Arrays.asList(null, "communicationStore", "stateStore")) {
      BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
          .setObjectStoreDir(objectStore.toString());
    }
    arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
    arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("test");
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("test"));
    var recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
    recovery.setRecoveryListener(false);
    recovery.setRecoveryBackoffPeriod(1);
    recovery.setExpiryScannerClassNames(List.of());
    recovery.setRecoveryModuleClassNames(
        List.of(AtomicActionRecoveryModule.class.getName(), XARecoveryModule.class.getName()));
    manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  @BeforeEach
  void openDatabase() throws Exception {
    database.setURL("jdbc:h2:file:" + folder.resolve("orders"));
    databaseXa = database.getXAConnection();
    closing(databaseXa::close);
    sql = databaseXa.getConnection();
    execute("create table orders (name varchar)");
  }

  private void execute(String command) throws SQLException {
    try (Statement statement = sql.createStatement()) {
      statement.execute(command);
    }
  }

  private int committedRows() throws SQLException {
    try (java.sql.Connection another = database.getConnection();
        Statement statement = another.createStatement();
        ResultSet rows = statement.executeQuery("select count(*) from orders")) {
      rows.next();
      return rows.getInt(1);
    }
  }

  /** The work that the fixture knows the outcomes of, and a row. */
  private void begin(XAResource databaseResource) throws Exception {
    onlooker.send(IN, "a", "b");
    manager.begin();
    manager.getTransaction().enlistResource(party.xa);
    manager.getTransaction().enlistResource(databaseResource);
    try (MessageConsumer consumer = party.session.createConsumer(IN)) {
      assertThat(Party.receive(consumer)).isEqualTo("a#1");
    }
    execute("insert into orders values ('a')");
    party.send(OUT, "A");
  }

  /** Narayana writes a proxy to its log, since every proxy is serializable. */
  private static final class BeforeVoting implements InvocationHandler, Serializable {
    private static final long serialVersionUID = 1;

    private final transient XAResource real;
    private final transient Callable<?> action;

    BeforeVoting(XAResource real, Callable<?> action) {
      this.real = real;
      this.action = action;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
      if (method.getName().equals("prepare")) {
        action.call();
      }
      return method.invoke(real, arguments);
    }
  }

  /** The database's resource, which is asked for its vote after Weft's, and first runs this. */
  private XAResource databaseThatBeforeVoting(Callable<?> action) throws SQLException {
    return (XAResource)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {XAResource.class},
            new BeforeVoting(databaseXa.getXAResource(), action));
  }

  @Test
  void bothCommit() throws Exception {
    begin(databaseXa.getXAResource());

    manager.commit();

    assertCommitted();
    assertThat(committedRows()).isOne();
  }

  @Test
  void bothRollBack() throws Exception {
    begin(databaseXa.getXAResource());

    manager.rollback();

    assertRolledBack();
    assertThat(committedRows()).isZero();
  }

  @Test
  void theDatabasesVetoRollsBackWhatWeftHasPrepared() throws Exception {
    List<Xid> prepared = new ArrayList<>();
    begin(
        databaseThatBeforeVoting(
            () -> {
              prepared.addAll(onlooker.inDoubt());
              throw new XAException(XAException.XAER_RMERR);
            }));

    assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);

    assertThat(prepared).hasSize(1);
    assertRolledBack();
    assertThat(committedRows()).isZero();
  }

  @Test
  void twoConnectionsShareOneBranch() throws Exception {
    Party second = connect();
    begin(databaseXa.getXAResource());
    manager.getTransaction().enlistResource(second.xa);
    second.send(OUT, "B");

    manager.commit();

    assertThat(onlooker.drain(OUT)).containsExactlyInAnyOrder("A#1", "B#1");
  }

  @Test
  void recoveryCommitsWhatANodeHadPreparedWhenItWasKilled() throws Exception {
    WeftProcess doomed = startProcess();
    begin(databaseThatBeforeVoting(() -> doomed.process.destroyForcibly().waitFor()));
    manager.commit();
    assertThat(committedRows()).isOne();

    startProcess();
    assertThat(onlooker.inDoubt()).hasSize(1);
    assertThat(onlooker.browse(IN)).containsExactly("b");
    assertThat(onlooker.browse(OUT)).isEmpty();
    recoverThrough(party.xa);

    assertThat(onlooker.drain(OUT)).containsExactly("A#1");
    // After a crash, "b" may be flagged as redelivered.
    assertThat(onlooker.drain(IN)).singleElement().asString().startsWith("b#");
  }

  /** Points the fixture's parties at a node in a process of its own. */
  private WeftProcess startProcess() throws Exception {
    WeftProcess run = closing(WeftProcess.weft("node", "--port", "0", "--data", folder + "/node"));
    WeftConnectionFactory factory =
        new WeftConnectionFactory(
            run.url().replace("weft:", "tcp:") + "?reconnectAttempts=0&receiveGrace=30000");
    party = new Party(closing(factory.createXAConnection()));
    onlooker = new Party(closing(factory.createXAConnection()));
    return run;
  }

  private void recoverThrough(XAResource resource) {
    RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    try {
      XARecoveryModule.getRegisteredXARecoveryModule()
          .addXAResourceRecoveryHelper(
              new XAResourceRecoveryHelper() {
                @Override
                public boolean initialise(String parameters) {
                  return true;
                }

                @Override
                public XAResource[] getXAResources() {
                  return new XAResource[] {resource};
                }
              });
      eventually(
          () -> {
            recovery.scan();
            return onlooker.inDoubt().isEmpty();
          });
    } finally {
      recovery.terminate();
    }
  }
}
