package io.weft.it.servers.app;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import javax.naming.InitialContext;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Sends a message in a transaction, and halts the server once it has logged the commit. Each server
 * has JNDI names of its own, which come in system properties.
 */
@WebServlet("/do/crash")
public class Crash extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      ConnectionFactory factory = InitialContext.doLookup(System.getProperty("crash.factory"));
      TransactionManager transactions =
          InitialContext.doLookup(System.getProperty("crash.manager"));
      // Payara enlists connections only in a transaction that was begun this way.
      UserTransaction transaction = InitialContext.doLookup("java:comp/UserTransaction");
      transaction.begin();
      // Branches commit in the order in which they were enlisted.
      transactions.getTransaction().enlistResource(new Halting());
      try (JMSContext context = factory.createContext()) {
        context.createProducer().send(context.createQueue("recovered"), "in doubt");
      }
      transaction.commit();
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private static final class Halting implements XAResource {
    @Override
    public void commit(Xid xid, boolean onePhase) {
      Runtime.getRuntime().halt(1);
    }

    @Override
    public void start(Xid xid, int flags) {}

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public int prepare(Xid xid) {
      return XA_OK;
    }

    @Override
    public void rollback(Xid xid) {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public Xid[] recover(int flags) {
      return new Xid[0];
    }

    @Override
    public boolean isSameRM(XAResource other) {
      return false;
    }

    @Override
    public int getTransactionTimeout() {
      return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
      return false;
    }
  }
}
