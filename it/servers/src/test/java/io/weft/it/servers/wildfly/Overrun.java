package io.weft.it.servers.wildfly;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;

/** Sends a message before its transaction times out, and tries another afterwards. */
@WebServlet("/do/overrun")
public class Overrun extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Resource(lookup = "java:/jms/WeftConnectionFactory")
  private ConnectionFactory factory;

  @Resource private UserTransaction transaction;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      transaction.setTransactionTimeout(2);
      transaction.begin();
      try (JMSContext context = factory.createContext()) {
        context.createProducer().send(context.createQueue("overrun"), "before");
        for (int i = 0; i < 600 && transaction.getStatus() != Status.STATUS_ROLLEDBACK; i++) {
          Thread.sleep(50);
        }
        response.getWriter().print(sendLate(context));
      } finally {
        transaction.setTransactionTimeout(0);
        transaction.rollback();
      }
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private static String sendLate(JMSContext context) {
    try {
      context.createProducer().send(context.createQueue("overrun"), "after");
      return "sent";
    } catch (JMSRuntimeException e) {
      return "refused";
    }
  }
}
