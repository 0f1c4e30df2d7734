package io.weft.it.servers.ear;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** The EAR's web module, which sends to a queue that its EJB module defines. */
@WebServlet("/buy")
public class Checkout extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Resource(lookup = "java:/jms/WeftConnectionFactory")
  private ConnectionFactory factory;

  @Resource(lookup = "java:app/jms/invoices")
  private Queue invoices;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) {
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(invoices, new Invoice(request.getQueryString()));
    }
  }
}
