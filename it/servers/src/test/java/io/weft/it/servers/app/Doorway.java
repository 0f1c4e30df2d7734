package io.weft.it.servers.app;

import jakarta.annotation.Resource;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Session;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Does in the web container what the path names, and answers with one line. */
@WebServlet("/do/*")
public class Doorway extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Resource(lookup = Definitions.FACTORY)
  private ConnectionFactory factory;

  @Resource(lookup = Definitions.QUEUE_FACTORY)
  private QueueConnectionFactory queueFactory;

  @Resource(lookup = Definitions.DATABASE)
  private DataSource database;

  @Resource private UserTransaction transaction;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    String item = request.getQueryString();
    try {
      response
          .getWriter()
          .print(
              switch (request.getPathInfo()) {
                case "/commit" -> sell(item, true);
                case "/rollback" -> sell(item, false);
                case "/rows" -> rows(item);
                case "/second-session" -> secondSession();
                case "/client-ids" -> clientIds();
                default -> throw new IllegalArgumentException(request.getPathInfo());
              });
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private String sell(String item, boolean commit) throws Exception {
    transaction.begin();
    try (Connection connection = factory.createConnection();
        java.sql.Connection sql = database.getConnection();
        PreparedStatement insert = sql.prepareStatement("insert into sales values(?)")) {
      Session session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
      session.createProducer(session.createQueue("sold")).send(session.createTextMessage(item));
      insert.setString(1, item);
      insert.execute();
    }
    if (commit) {
      transaction.commit();
    } else {
      transaction.rollback();
    }
    return "done";
  }

  private int rows(String item) throws SQLException {
    try (java.sql.Connection sql = database.getConnection();
        PreparedStatement count = sql.prepareStatement("select count(*) from sales where item=?")) {
      count.setString(1, item);
      ResultSet result = count.executeQuery();
      result.next();
      return result.getInt(1);
    }
  }

  private String secondSession() throws JMSException {
    try (Connection connection = factory.createConnection()) {
      connection.createSession();
      return connection.createSession().toString();
    } catch (jakarta.jms.IllegalStateException e) {
      return e.getMessage();
    }
  }

  private String clientIds() throws JMSException {
    try (QueueConnection one = queueFactory.createQueueConnection();
        QueueConnection two = queueFactory.createQueueConnection()) {
      one.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
      two.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
      return one.getClientID() + " " + two.getClientID();
    }
  }
}
